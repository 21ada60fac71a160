; What is for other GPUs goes, and so do the library's unused functions.
; RUN: -march=nvptx64 -mcpu=sm_90 -O0
; CHECK-NOT: {{unused|old_path|reflect}}
; CHECK: ex2.approx.f32
; CHECK-NOT: {{unused|old_path|reflect}}
@.arch = private constant [12 x i8] c"__CUDA_ARCH\00"

define ptx_kernel void @kernel(ptr %out) {
  %power = call float @__nv_exp2f(float 2.0)
  store float %power, ptr %out
  ret void
}

define float @__nv_exp2f(float %x) {
  %arch = call i32 @__nvvm_reflect(ptr @.arch)
  %is_new = icmp sge i32 %arch, 900
  br i1 %is_new, label %new, label %old
new:
  %power = call float @llvm.nvvm.ex2.approx.f(float %x)
  ret float %power
old:
  %slow = call float @old_path(float %x)
  ret float %slow
}

define float @__nv_unused(float %x) {
  ret float %x
}

declare float @old_path(float)
declare i32 @__nvvm_reflect(ptr)
declare float @llvm.nvvm.ex2.approx.f(float)
