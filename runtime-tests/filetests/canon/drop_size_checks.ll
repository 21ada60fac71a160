; A fortified copy keeps its check only where that can fail.
; RUN: --emit=ir -O3

declare ptr @__memcpy_chk(ptr, ptr, i64, i64)
declare ptr @__memset_chk(ptr, i32, i64, i64)
declare i64 @llvm.objectsize.i64.p0(ptr, i1, i1, i1)

; CHECK-LABEL: @load_word(
; CHECK-NOT: alloca
; CHECK: load i32, ptr %from
define i32 @load_word(ptr %from) {
  %word = alloca i32
  %room = call i64 @llvm.objectsize.i64.p0(ptr %word, i1 false, i1 true, i1 false)
  call ptr @__memcpy_chk(ptr %word, ptr %from, i64 4, i64 %room)
  %value = load i32, ptr %word
  ret i32 %value
}

; CHECK-LABEL: @one_too_many(
; CHECK: @__memcpy_chk(ptr %word, ptr %from, i64 5, i64 4)
define i32 @one_too_many(ptr %from) {
  %word = alloca i32
  %room = call i64 @llvm.objectsize.i64.p0(ptr %word, i1 false, i1 true, i1 false)
  call ptr @__memcpy_chk(ptr %word, ptr %from, i64 5, i64 %room)
  %value = load i32, ptr %word
  ret i32 %value
}

; CHECK-LABEL: @unknown_room(
; CHECK: @llvm.memset
; CHECK-NEXT: ret ptr %to
define ptr @unknown_room(ptr %to, i64 %length) {
  %room = call i64 @llvm.objectsize.i64.p0(ptr %to, i1 false, i1 true, i1 false)
  %result = call ptr @__memset_chk(ptr %to, i32 1, i64 %length, i64 %room)
  ret ptr %result
}
