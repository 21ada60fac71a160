; RUN: -march=nvptx64
declare void @llvm.nvvm.bar.warp.sync(float)
define void @f(ptr %p, float %x) {
  call void @llvm.nvvm.bar.warp.sync(float %x)
; ERROR: 3: wrong arguments or result type
  ret void
}
