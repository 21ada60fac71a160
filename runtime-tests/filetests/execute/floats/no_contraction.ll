; With x = 1 + 2^-30, x * x - (1 + 2^-29) is 2^-60 if it is rounded once and 0 if it is rounded twice.

; EXPECT: separate(0x3ff0000000400000) == 0.0
define double @separate(i64 %bits) "target-features"="+avx,+fma" {
  %x = bitcast i64 %bits to double
  %square = fmul double %x, %x
  %result = fadd double %square, 0xBFF0000000800000
  ret double %result
}

; `llvm.fma` rounds once even where there is no such instruction.
; EXPECT: fused(0x3ff0000000400000) == 8.673617379884035e-19
define double @fused(i64 %bits) {
  %x = bitcast i64 %bits to double
  %result = call double @llvm.fma.f64(double %x, double %x, double 0xBFF0000000800000)
  ret double %result
}

declare double @llvm.fma.f64(double, double, double)
