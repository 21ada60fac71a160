; An alloca in the local space has a local address, not a generic one.
; RUN: -march=nvptx64
; CHECK-NOT: cvta
; CHECK: mov.u64 %rd{{\d}}, $depot;
; CHECK-NOT: cvta
; CHECK: ld.local.u32
define i32 @element(i64 %i) {
  %array = alloca [8 x i32], addrspace(5)
  store volatile i32 1, ptr addrspace(5) %array
  %at = getelementptr i32, ptr addrspace(5) %array, i64 %i
  %element = load i32, ptr addrspace(5) %at
  ret i32 %element
}
