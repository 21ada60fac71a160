target triple = "x86_64-unknown-linux-gnu"

declare <8 x i16> @llvm.x86.sse2.pavg.w(<8 x i16>, i32)

define <8 x i16> @f(<8 x i16> %a) {
  %r = call <8 x i16> @llvm.x86.sse2.pavg.w(<8 x i16> %a, i32 1)
; ERROR: 3: wrong arguments or result type for `llvm.x86.sse2.pavg.w`
  ret <8 x i16> %r
}
