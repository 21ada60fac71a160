; Four limbs times one, plus four: the even products take the addend in one chain, and the odd ones join it in another.
; RUN: -march=nvptx64 -mcpu=sm_90
; CHECK: mad.lo.cc.u32
; CHECK-NEXT: madc.hi.cc.u32
; CHECK-NEXT: madc.lo.cc.u32
; CHECK-NEXT: madc.hi.cc.u32

; RUN: -march=nvptx64 --explain
; CHECK: regroup-products taken

; RUN: -march=x86_64 --explain
; CHECK-NOT: regroup-products
define i160 @row(i128 %limbs, i32 %factor, i128 %addend) {
  %a = zext i128 %limbs to i160
  %b = zext i32 %factor to i160
  %c = zext i128 %addend to i160
  %product = mul i160 %b, %a
  %sum = add i160 %product, %c
  ret i160 %sum
}
