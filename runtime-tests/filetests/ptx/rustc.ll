; As rustc writes a kernel: a slice as a struct by value, a bounds check that panics, and names with dots.
; RUN:
; CHECK: .target sm_75
; CHECK: .global .align 1 .u8 $_alloc$2e1[3] = {
; CHECK-LABEL: .visible .entry scale(
; CHECK-NEXT: .param .align 8 .b8 $param_0[16],
; CHECK-NEXT: .param .u8 $param_1
; CHECK: ld.param.u64 %rd{{\d}}, [$param_0+8];
; CHECK: call _ZN4core9panicking5panic17h0123456789abcdefE, ($arg0);
; CHECK: exit;
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

@alloc.1 = private unnamed_addr constant <{ [3 x i8] }> <{ [3 x i8] c"oob" }>, align 1

define ptx_kernel void @scale([2 x i64] %slice, i1 noundef zeroext %negate) unnamed_addr #0 {
start:
  %address = extractvalue [2 x i64] %slice, 0
  %len = extractvalue [2 x i64] %slice, 1
  %tid = tail call noundef i32 @llvm.nvvm.read.ptx.sreg.tid.x() #1
  %_4 = sext i32 %tid to i64
  %_7 = icmp ugt i64 %len, %_4
  br i1 %_7, label %bb2, label %panic, !prof !0
bb2:
  %data = inttoptr i64 %address to ptr
  %at = getelementptr inbounds [0 x float], ptr %data, i64 0, i64 %_4
  %x = load float, ptr %at, align 4, !noundef !1
  %minus = fneg float %x
  %y = select i1 %negate, float %minus, float %x
  store float %y, ptr %at, align 4
  ret void
panic:
  tail call fastcc void @_ZN4core9panicking5panic17h0123456789abcdefE(ptr noalias noundef readonly align 1 @alloc.1) #2
  unreachable
}

define internal fastcc void @_ZN4core9panicking5panic17h0123456789abcdefE(ptr %message) unnamed_addr #2 {
  tail call void @llvm.trap()
  unreachable
}

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x() unnamed_addr #1

attributes #0 = { nounwind "target-cpu"="sm_30" }
attributes #1 = { nounwind }
attributes #2 = { cold noinline noreturn nounwind "target-cpu"="sm_30" }

!0 = !{!"branch_weights", !"expected", i32 2000, i32 1}
!1 = !{}
