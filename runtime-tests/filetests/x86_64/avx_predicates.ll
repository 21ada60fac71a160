; Only AVX's encoding of a compare has the predicates from 8 up.
; NO-INTERPRETER: it has no CPU's intrinsics
; FLAGS: -mattr=+avx
target triple = "x86_64-unknown-linux-gnu"

declare <4 x float> @llvm.x86.sse.cmp.ss(<4 x float>, <4 x float>, i8)
declare <2 x double> @llvm.x86.sse2.cmp.sd(<2 x double>, <2 x double>, i8)

; `_CMP_GE_OQ`, whose low three bits alone would hold for a NaN.
; EXPECT: at_least(2.0, 1.0) == -1
; EXPECT: at_least(1.0, 2.0) == 0
; EXPECT: at_least(nan, 1.0) == 0
; CHECK-LABEL: at_least:
; CHECK: vcmp
define i32 @at_least(float %x, float %y) {
  %a = insertelement <4 x float> zeroinitializer, float %x, i32 0
  %b = insertelement <4 x float> zeroinitializer, float %y, i32 0
  %mask = call <4 x float> @llvm.x86.sse.cmp.ss(<4 x float> %a, <4 x float> %b, i8 29)
  %bits = bitcast <4 x float> %mask to <4 x i32>
  %r = extractelement <4 x i32> %bits, i32 0
  ret i32 %r
}

; `_CMP_EQ_UQ`, the first of them.
; EXPECT: equal_or_unordered(nan, 1.0) == -1
; EXPECT: equal_or_unordered(2.0, 1.0) == 0
define i64 @equal_or_unordered(double %x, double %y) {
  %a = insertelement <2 x double> zeroinitializer, double %x, i32 0
  %b = insertelement <2 x double> zeroinitializer, double %y, i32 0
  %mask = call <2 x double> @llvm.x86.sse2.cmp.sd(<2 x double> %a, <2 x double> %b, i8 8)
  %bits = bitcast <2 x double> %mask to <2 x i64>
  %r = extractelement <2 x i64> %bits, i32 0
  ret i64 %r
}
