; C passes a struct of two `_Float16`s as this type, and both lie in one register.

; CHECK-LABEL: second:
; CHECK-NOT: {{%xmm[2-7]}}
; CHECK: %xmm1
; CHECK-NOT: {{%xmm[2-7]}}
; CHECK: retq
define <2 x half> @second(<2 x half> %first, <2 x half> %second) noinline {
  ret <2 x half> %second
}

; EXPECT: lanes_keep_their_order(65538, 196612) == 196612
define i32 @lanes_keep_their_order(i32 %a, i32 %b) {
  %first = bitcast i32 %a to <2 x half>
  %second = bitcast i32 %b to <2 x half>
  %result = call <2 x half> @second(<2 x half> %first, <2 x half> %second)
  %bits = bitcast <2 x half> %result to i32
  ret i32 %bits
}
