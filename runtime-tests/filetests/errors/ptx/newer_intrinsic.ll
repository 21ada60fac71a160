; RUN: -march=nvptx64
declare void @llvm.nvvm.barrier.cluster.wait()
define void @f(ptr %p, float %x) {
  call void @llvm.nvvm.barrier.cluster.wait()
; ERROR: 3: needs sm_90 or later, but the target is sm_80
  ret void
}
