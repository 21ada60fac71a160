; Generic addresses that leave the function that computes them.
target triple = "nvptx64-nvidia-cuda"

@tile = internal addrspace(3) global [64 x i32] undef
declare void @use(ptr)

; The sum may lie outside the shared window, and `cvta.shared` reads only 32 bits.
; CHECK-LABEL: .entry biased_base(
; CHECK: cvta.shared
; CHECK: add.s64
; CHECK-NOT: cvta
define ptx_kernel void @biased_base(i64 %bias) {
  %base = getelementptr i8, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 %bias
  call void @use(ptr %base)
  ret void
}

; A tensor map must not be copied.
; CHECK-LABEL: .entry by_attribute(
; CHECK-NOT: .local
; CHECK: cvta.param.u64
define ptx_kernel void @by_attribute(ptr byval([128 x i8]) align 64 "nvvm.grid_constant" %map) {
  %field = getelementptr i8, ptr %map, i64 64
  call void @use(ptr %field)
  ret void
}

; CHECK-LABEL: .entry by_annotation(
; CHECK-NEXT: .param .align 16 .b8 $param_0[8]
; CHECK-NOT: .local
; CHECK: cvta.param.u64
define ptx_kernel void @by_annotation({ i32, i32 } alignstack(16) %pair, ptr byval([128 x i8]) align 64 %map) {
  call void @use(ptr %map)
  ret void
}

; Only a kernel's parameters have generic addresses.
; CHECK-LABEL: .func in_device_function(
; CHECK: .local
; CHECK-NOT: cvta.param
; CHECK: ret;
define void @in_device_function(ptr byval([128 x i8]) align 8 "nvvm.grid_constant" %map) {
  call void @use(ptr %map)
  ret void
}

!nvvm.annotations = !{!0}
!0 = !{ptr @by_annotation, !"grid_constant", !1}
!1 = !{i32 2}
