; Code that shows no sign of work keeps its calls, but for those that are `alwaysinline`, which may have no symbol.

; EXPECT: forced(4) == 8

; RUN: -O2 --emit=ir
; CHECK-LABEL: define i32 @left_alone(
; CHECK: call i32 @small(
; CHECK-LABEL: define i32 @forced(
; CHECK-NOT: call
; CHECK: ret
define internal i32 @small(i32 %x) {
  ret i32 %x
}

define available_externally i32 @twice(i32 %x) alwaysinline {
  %sum = add i32 %x, %x
  ret i32 %sum
}

define i32 @left_alone(i32 %x) {
  %result = call i32 @small(i32 %x)
  ret i32 %result
}

define i32 @forced(i32 %x) noinline optnone {
  %result = call i32 @twice(i32 %x)
  ret i32 %result
}
