; The kinds of minimum and maximum differ in what they make of NaN and of the two zeros.

; EXPECT: minnum(nan, 2.0) == 2.0
; EXPECT: minnum(2.0, nan) == 2.0
; EXPECT: minnum(2.0, -3.0) == -3.0
define double @minnum(double %a, double %b) {
  %result = call double @llvm.minnum.f64(double %a, double %b)
  ret double %result
}

; EXPECT: maximum(nan, 2.0) == nan
; EXPECT: maximum(2.0, nan) == nan
; EXPECT: maximum(0.0, -0.0) == 0.0
; EXPECT: maximum(-0.0, 0.0) == 0.0
define double @maximum(double %a, double %b) {
  %result = call double @llvm.maximum.f64(double %a, double %b)
  ret double %result
}

; This is `minsd`, whose operands do not commute.
; EXPECT: select_less(nan, 2.0) == 2.0
; EXPECT: select_less(2.0, nan) == nan
; EXPECT: select_less(0.0, -0.0) == -0.0
define double @select_less(double %a, double %b) {
  %less = fcmp olt double %a, %b
  %result = select i1 %less, double %a, double %b
  ret double %result
}

; This is not, since it keeps the first of two equal operands.
; EXPECT: select_at_most(0.0, -0.0) == 0.0
define double @select_at_most(double %a, double %b) {
  %at_most = fcmp ole double %a, %b
  %result = select i1 %at_most, double %a, double %b
  ret double %result
}

declare double @llvm.minnum.f64(double, double)
declare double @llvm.maximum.f64(double, double)
