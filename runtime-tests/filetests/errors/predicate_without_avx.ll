target triple = "x86_64-unknown-linux-gnu"

declare <4 x float> @llvm.x86.sse.cmp.ps(<4 x float>, <4 x float>, i8)

define <4 x float> @f(<4 x float> %a, <4 x float> %b) {
  %in_sse = call <4 x float> @llvm.x86.sse.cmp.ps(<4 x float> %a, <4 x float> %b, i8 7)
  %r = call <4 x float> @llvm.x86.sse.cmp.ps(<4 x float> %a, <4 x float> %in_sse, i8 8)
; ERROR: 3: `llvm.x86.sse.cmp.ps` needs the feature 'avx'
  ret <4 x float> %r
}
