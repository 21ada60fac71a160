; Identities that hold for every number but one of the zeros.

; EXPECT: plus_zero(-0.0) == 0.0
define double @plus_zero(double %x) {
  %result = fadd double %x, 0.0
  ret double %result
}

; EXPECT: from_zero(0.0) == 0.0
define double @from_zero(double %x) {
  %result = fsub double 0.0, %x
  ret double %result
}

; EXPECT: negate(0.0) == -0.0
define double @negate(double %x) {
  %result = fneg double %x
  ret double %result
}

; EXPECT: negative_constant() == -0.0
define double @negative_constant() {
  ret double -0.0
}

; EXPECT: ceiling(-0.5) == -0.0
; EXPECT: ceiling(4503599627370497.0) == 4503599627370497.0
define double @ceiling(double %x) {
  %result = call double @llvm.ceil.f64(double %x)
  ret double %result
}

; EXPECT: with_sign(3.0, -0.0) == -3.0
; EXPECT: with_sign(-3.0, 0.0) == 3.0
define double @with_sign(double %x, double %sign) {
  %result = call double @llvm.copysign.f64(double %x, double %sign)
  ret double %result
}

declare double @llvm.ceil.f64(double)
declare double @llvm.copysign.f64(double, double)
