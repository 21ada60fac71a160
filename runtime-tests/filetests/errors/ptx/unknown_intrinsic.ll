; RUN: -march=nvptx64
declare void @llvm.nvvm.wgmma.fence.sync.aligned()
define void @f(ptr %p, float %x) {
  call void @llvm.nvvm.wgmma.fence.sync.aligned()
; ERROR: 3: the intrinsic `llvm.nvvm.wgmma.fence.sync.aligned` is not supported
  ret void
}
