; RUN: -march=nvptx64
; CHECK-LABEL: contracted(
; CHECK: fma.rn.f32 %f{{\d}}, %f0, %f1, 0f3F800000;
define float @contracted(float %a, float %b) {
  %product = fmul contract float %a, %b
  %sum = fadd contract float %product, 1.0
  ret float %sum
}

; CHECK-LABEL: exact(
; CHECK: mul.rn.f64
; CHECK-NEXT: add.f64
define double @exact(double %a, double %b) {
  %product = fmul double %a, %b
  %sum = fadd contract double %product, 1.0
  ret double %sum
}

; CHECK-LABEL: halves(
; CHECK: add.rn.f16 %h2, %h0, %h1;
define half @halves(half %a, half %b) {
  %sum = fadd half %a, %b
  ret half %sum
}

; CHECK-LABEL: approximate(
; CHECK: sin.approx.f32
; CHECK-NEXT: rsqrt.approx.ftz.f32
define float @approximate(float %x) {
  %sine = call afn float @llvm.sin.f32(float %x)
  %root = call float @llvm.nvvm.rsqrt.approx.ftz.f(float %sine)
  ret float %root
}

declare float @llvm.nvvm.rsqrt.approx.ftz.f(float)

; CHECK-LABEL: brain_floats(
; CHECK: add.rn.f32
; CHECK-NEXT: cvt.rn.bf16.f32
define bfloat @brain_floats(bfloat %a, bfloat %b) {
  %sum = fadd bfloat %a, %b
  ret bfloat %sum
}

; CHECK-LABEL: from_i128(
; CHECK-NOT: call
; CHECK: cvt.rn.f64.s64
define double @from_i128(i128 %x) {
  %converted = uitofp i128 %x to double
  ret double %converted
}
