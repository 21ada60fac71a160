target triple = "x86_64-unknown-linux-gnu"

declare <16 x i8> @llvm.x86.ssse3.pshuf.b.128(<16 x i8>, <16 x i8>)

define <16 x i8> @f(<16 x i8> %a) {
  %r = call <16 x i8> @llvm.x86.ssse3.pshuf.b.128(<16 x i8> %a, <16 x i8> %a)
; ERROR: 3: `llvm.x86.ssse3.pshuf.b.128` needs the feature 'ssse3'
  ret <16 x i8> %r
}
