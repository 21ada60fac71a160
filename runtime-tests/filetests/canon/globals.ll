; What nothing needs goes, and a variable that is only read becomes a constant.

; RUN: -O3 --emit=ir
; CHECK-NOT: @unused_table
; CHECK: @only_read = internal constant
; CHECK: @written = internal global
; CHECK: @given_away = internal global
; CHECK: @exported = global
; CHECK: @from_host = internal externally_initialized global
; CHECK: @companion =
; CHECK: @second_name =
; CHECK-NOT: @unused_function
$group = comdat any
@unused_table = internal global ptr @unused_function
@only_read = internal global [2 x i32] [i32 1, i32 2]
@written = internal global [2 x i32] [i32 1, i32 2]
@given_away = internal global [2 x i32] [i32 1, i32 2]
@exported = global ptr @given_away
@from_host = internal externally_initialized global i32 0
@companion = linkonce_odr global i32 0, comdat($group)
@group = linkonce_odr global i32 0, comdat
@second_name = linkonce_odr alias i32, ptr @companion

define internal void @unused_function() {
  store i32 5, ptr @only_read
  ret void
}

define void @copies(i64 %i) {
  %from = getelementptr i32, ptr @only_read, i64 %i
  %to = getelementptr i32, ptr @written, i64 %i
  %value = load i32, ptr %from
  store i32 %value, ptr %to
  store i32 %value, ptr @group
  ret void
}

define i32 @reads_from_host() {
  %value = load i32, ptr @from_host
  ret i32 %value
}
