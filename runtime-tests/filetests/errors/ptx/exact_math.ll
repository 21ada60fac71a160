; RUN: -march=nvptx64
define float @f(float %x) {
  %y = call float @llvm.exp.f32(float %x)
; ERROR: 3: PTX has no `exp` of `float`; call `__nv_expf`
  ret float %y
}
