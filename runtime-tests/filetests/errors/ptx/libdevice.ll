; RUN: -march=nvptx64
declare float @__nv_expf(float)
define void @f(ptr %p, float %x) {
  %y = call float @__nv_expf(float %x)
; ERROR: 3: `__nv_expf` is not defined: it is in NVIDIA's libdevice
  ret void
}
