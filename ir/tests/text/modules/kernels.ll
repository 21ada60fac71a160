; Kernels in both spellings. A comment with an arrow gives a line that is printed.
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

@table = addrspace(4) externally_initialized constant i32 0
; => @table = addrspace(4) externally_initialized global [4 x i8] zeroinitializer, align 4
@generic = addrspace(1) global ptr getelementptr (i8, ptr addrspacecast (ptr addrspace(4) @table to ptr), i64 2)
; => @generic = addrspace(1) global ptr addrspacecast (ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i64 2) to ptr), align 8

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
; => declare range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x() nounwind willreturn memory(none)
declare void @llvm.nvvm.barrier0()
; => declare void @llvm.nvvm.barrier0() nounwind convergent

define ptx_kernel void @attributed(ptr noalias readonly align 16 %in, ptr %out) "nvvm.maxntid"="64,2" "nvvm.minctasm"="3" {
; => define ptx_kernel void @attributed(ptr noalias readonly align 16 %in, ptr %out) "nvvm.maxntid"="64,2" "nvvm.minctasm"="3" {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
; => %id = call range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %limit = load i32, ptr %in, !invariant.load !{}
; => %limit = load i32, ptr %in, align 4, !invariant.load !0
  %old = atomicrmw uinc_wrap ptr %out, i32 %limit syncscope("block") monotonic
; => %old = atomicrmw uinc_wrap ptr %out, i32 %limit syncscope("block") monotonic, align 4
  fence syncscope("device") seq_cst
; => fence syncscope("device") seq_cst
  ret void
}

define void @annotated(i32* %out) {
; => define ptx_kernel void @annotated(ptr %out) "nvvm.reqntid"="1,8" "nvvm.maxnreg"="40" {
  call ptx_device void @helper()
  ret void
}

define ptx_device void @helper() {
; => define void @helper() {
  ret void
}

!nvvm.annotations = !{!0, !1, !2}
!llvm.module.flags = !{!3}
!0 = !{void (i32*)* @annotated, !"kernel", i32 1, !"reqntidy", i32 8}
!1 = !{ptr @annotated, !"maxnreg", i32 40}
!2 = !{null, !"align", i32 8}
!3 = !{i32 4, !"nvvm-reflect-ftz", i32 1}
; => !1 = !{i32 4, !"nvvm-reflect-ftz", i32 1}
