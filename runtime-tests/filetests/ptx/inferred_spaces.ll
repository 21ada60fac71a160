; A pointer keeps its space through offsets, phis and selects, and is generic where two spaces meet.
; RUN: -march=nvptx64
@tile = internal addrspace(3) global [64 x i32] undef

; CHECK-LABEL: walk(
; CHECK: ld.global.nc.u32
; CHECK: st.shared.u32
; CHECK: st.u32
; CHECK: st.global.u64
define ptx_kernel void @walk(ptr noalias readonly %in, ptr %out, ptr %end, i1 %c) {
entry:
  %shared = addrspacecast ptr addrspace(3) @tile to ptr
  br label %loop
loop:
  %from = phi ptr [ %in, %entry ], [ %next_from, %loop ]
  %to = phi ptr [ %shared, %entry ], [ %next_to, %loop ]
  %value = load i32, ptr %from
  %either = select i1 %c, ptr %to, ptr %shared
  store i32 %value, ptr %either
  %next_from = getelementptr i32, ptr %from, i64 1
  %next_to = getelementptr i32, ptr %to, i64 1
  %more = icmp ne ptr %next_from, %end
  br i1 %more, label %loop, label %done
done:
  %mixed = select i1 %c, ptr %to, ptr %out
  store i32 0, ptr %mixed
  store ptr %next_to, ptr %out
  ret void
}

; A device function may be given any pointer.
; CHECK-LABEL: helper(
; CHECK: ld.u32
define i32 @helper(ptr noalias readonly %in) {
  %value = load i32, ptr %in
  ret i32 %value
}
