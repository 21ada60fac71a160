; RUN: -march=nvptx64
declare ptx_kernel void @kernel()
define void @f(ptr %p, float %x) {
  call void @kernel()
; ERROR: 3: PTX cannot express a call to the kernel `kernel`
  ret void
}
