; A select of two extensions becomes an extension of a select.

; EXPECT: signed(1, -3, 4) == -3
; EXPECT: mixed(0, 1, -1) == -1

; RUN: --emit=ir
; Whether the loads could have extended for nothing is no concern here.
; CHECK-LABEL: @loads(
; CHECK-COUNT-2: load volatile i8
; CHECK: select i1 %c, i8 %second, i8 %first
; CHECK-NEXT: %either = zext i8
define i64 @loads(ptr %p, i1 zeroext %c) {
  %first = load volatile i8, ptr %p
  %wide.first = zext i8 %first to i64
  %q = getelementptr i8, ptr %p, i64 1
  %second = load volatile i8, ptr %q
  %wide.second = zext i8 %second to i64
  %either = select i1 %c, i64 %wide.second, i64 %wide.first
  ret i64 %either
}

; CHECK-LABEL: @signed(
; CHECK: select i1 %c, i16 %a, i16 %b, !prof
; CHECK-NEXT: sext i16
define i64 @signed(i1 %c, i16 %a, i16 %b) {
  %x = sext i16 %a to i64
  %y = sext i16 %b to i64
  %either = select i1 %c, i64 %x, i64 %y, !prof !0
  ret i64 %either
}

; CHECK-LABEL: @mixed(
; CHECK: select i1 %c, i64
define i64 @mixed(i1 %c, i16 %a, i16 %b) {
  %x = zext i16 %a to i64
  %y = sext i16 %b to i64
  %either = select i1 %c, i64 %x, i64 %y
  ret i64 %either
}

; CHECK-LABEL: @two_widths(
; CHECK: select i1 %c, i64
define i64 @two_widths(i1 %c, i16 %a, i8 %b) {
  %x = zext i16 %a to i64
  %y = zext i8 %b to i64
  %either = select i1 %c, i64 %x, i64 %y
  ret i64 %either
}

; CHECK-LABEL: @second_user(
; CHECK: select i1 %c, i64
define i64 @second_user(i1 %c, i16 %a, i16 %b, ptr %out) {
  %x = zext i16 %a to i64
  %y = zext i16 %b to i64
  store i64 %x, ptr %out
  %either = select i1 %c, i64 %x, i64 %y
  ret i64 %either
}

!0 = !{!"branch_weights", i32 3, i32 2}

; RUN: -O2
; CHECK-LABEL: loads:
; CHECK-COUNT-2: movzbl {{.*}}(%rdi)
; CHECK: cmov
; CHECK-NOT: movz
; CHECK-LABEL: signed:
; CHECK-COUNT-1: movswq
; CHECK: ret
