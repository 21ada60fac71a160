; The shapes of vector code. The `vectors` suite checks the results.
target triple = "x86_64-unknown-linux-gnu"

; CHECK-LABEL: only_aligned_loads_fold:
; CHECK: movups (%rsi)
; CHECK-NOT: paddd (%rsi)
; CHECK: psubd (%rdi), %xmm
define <4 x i32> @only_aligned_loads_fold(<4 x i32> %x, ptr %aligned, ptr %any) {
  %b = load <4 x i32>, ptr %any, align 4
  %sum = add <4 x i32> %x, %b
  %a = load <4 x i32>, ptr %aligned, align 16
  %r = sub <4 x i32> %sum, %a
  ret <4 x i32> %r
}

; CHECK-LABEL: short_vectors_touch_only_their_bytes:
; CHECK: movss (%rdi), %xmm
; CHECK-NEXT: paddb %xmm
; CHECK-NEXT: movss %xmm{{.}}, (%rdi)
define void @short_vectors_touch_only_their_bytes(ptr %p, <4 x i8> %x) {
  %a = load <4 x i8>, ptr %p, align 16
  %r = add <4 x i8> %x, %a
  store <4 x i8> %r, ptr %p, align 16
  ret void
}

; CHECK-LABEL: wide_mask_to_bits:
; CHECK-COUNT-2: pcmpeqw
; CHECK: packsswb
; CHECK-NEXT: pmovmskb
; CHECK-NEXT: ret
define i16 @wide_mask_to_bits(<16 x i16> %a, <16 x i16> %b) {
  %equal = icmp eq <16 x i16> %a, %b
  %bits = bitcast <16 x i1> %equal to i16
  ret i16 %bits
}

; CHECK-LABEL: minimum:
; CHECK: pcmpgtd
; CHECK-NOT: pminsd
; CHECK-LABEL: minimum_with_sse41:
; CHECK: pminsd %xmm1, %xmm0
define <4 x i32> @minimum(<4 x i32> %a, <4 x i32> %b) {
  %r = call <4 x i32> @llvm.smin.v4i32(<4 x i32> %a, <4 x i32> %b)
  ret <4 x i32> %r
}

define <4 x i32> @minimum_with_sse41(<4 x i32> %a, <4 x i32> %b) "target-features"="+sse4.1" {
  %r = call <4 x i32> @llvm.smin.v4i32(<4 x i32> %a, <4 x i32> %b)
  ret <4 x i32> %r
}

; CHECK-LABEL: sum:
; CHECK-COUNT-3: paddd
; CHECK: movd %xmm{{.}}, %eax
define i32 @sum(<8 x i32> %a) {
  %r = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %a)
  ret i32 %r
}

; CHECK-LABEL: product_of_halves:
; CHECK-COUNT-1: pmuludq
; CHECK: ret
define <2 x i64> @product_of_halves(<2 x i32> %a, <2 x i32> %b) {
  %x = zext <2 x i32> %a to <2 x i64>
  %y = zext <2 x i32> %b to <2 x i64>
  %r = mul <2 x i64> %x, %y
  ret <2 x i64> %r
}
