; Both ways to mark a kernel, with launch bounds, and the choice of a GPU.
; RUN:
; CHECK: .version 7.8
; CHECK-NEXT: .target sm_86
; CHECK-LABEL: .visible .entry by_convention(
; CHECK-NEXT: .param .u64 $param_0,
; CHECK-NEXT: .param .u8 $param_1,
; CHECK-NEXT: .param .f32 $param_2
; CHECK: .maxntid 128, 2
; CHECK-NEXT: .minnctapersm 4
; CHECK: cvta.to.global.u64
; CHECK: st.global.f32
; CHECK-LABEL: .visible .entry by_annotation()
; CHECK-NEXT: .reqntid 64
; RUN: -mcpu=sm_120
; CHECK: .version 8.7
; CHECK-NEXT: .target sm_120
; RUN: -march=sm_75 -mattr=+ptx83
; CHECK: .version 8.3
; CHECK-NEXT: .target sm_75
target triple = "nvptx64-nvidia-cuda"

define ptx_kernel void @by_convention(ptr %out, i8 %index, float %x) "nvvm.maxntid"="128,2" "nvvm.minctasm"="4" "target-cpu"="sm_86" {
  %at = getelementptr float, ptr %out, i8 %index
  store float %x, ptr %at
  ret void
}

define void @by_annotation() {
  ret void
}

!nvvm.annotations = !{!0, !1}
!0 = !{ptr @by_annotation, !"kernel", i32 1}
!1 = !{ptr @by_annotation, !"reqntidx", i32 64}
