; RUN: -march=nvptx64
; CHECK: .shared .align 16 .b8 tile[256];
; CHECK: .extern .shared .align 16 .b8 dynamic[];
; CHECK: .visible .const .align 2 .u8 table[8] = {
; CHECK-NEXT: 1, 0, 2, 0, 3, 0, 4, 0
; CHECK: .visible .global .align 8 .u64 pointer[1] = {
; CHECK-NEXT: generic(table)+2
@tile = internal addrspace(3) global [64 x float] undef
@dynamic = external addrspace(3) global [0 x i8], align 16
@pointer = addrspace(1) global ptr addrspacecast (ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i64 2) to ptr)
@table = addrspace(4) constant [4 x i16] [i16 1, i16 2, i16 3, i16 4]

; CHECK-LABEL: spaces(
; CHECK: ld.global.nc.f32 %f0, [%rd{{\d+}}+12];
; CHECK: st.shared.f32 [tile+8], %f0;
; CHECK: ld.volatile.shared.u8 %r{{\d+}}, [dynamic];
; CHECK-NOT: and.b32
; CHECK: st.global.u32
define ptx_kernel void @spaces(ptr noalias readonly %in, ptr %out, i32 %i) {
  %j = add nsw i32 %i, 3
  %wide = sext i32 %j to i64
  %at = getelementptr float, ptr %in, i64 %wide
  %x = load float, ptr %at
  store float %x, ptr getelementptr (float, ptr addrspacecast (ptr addrspace(3) @tile to ptr), i64 2)
  %byte = load volatile i8, ptr addrspace(3) @dynamic
  %word = zext i8 %byte to i32
  store i32 %word, ptr %out
  ret void
}

; CHECK-LABEL: vectors(
; CHECK: ld.global.v4.f32 {%f0, %f1, %f2, %f3}
; CHECK-COUNT-2: st.global.v2.f32
define ptx_kernel void @vectors(ptr %in, ptr %out) {
  %x = load <4 x float>, ptr %in, align 16
  store <4 x float> %x, ptr %out, align 8
  ret void
}

; CHECK-LABEL: bytes(
; CHECK: ld.global.nc.v4.u32
; CHECK-NEXT: st.global.v4.u32
define ptx_kernel void @bytes(ptr noalias readonly %in, ptr %out) {
  %x = load <16 x i8>, ptr %in, align 16
  store <16 x i8> %x, ptr %out, align 16
  ret void
}

; CHECK-LABEL: rows(
; CHECK: ld.u32 %r{{\d}}, [%rd{{\d+}}+804];
define i32 @rows(ptr %matrix, i64 %i, i64 %j) {
  %row = add i64 %i, 2
  %column = add i64 %j, 1
  %at = getelementptr [100 x i32], ptr %matrix, i64 %row, i64 %column
  %x = load i32, ptr %at
  ret i32 %x
}

; The loop that copies splits the entry block, and the slot stays static all the same.
; CHECK-LABEL: slot_after_a_loop(
; CHECK-NOT: alloca
; CHECK: st.local.u32 [$depot], 1;
define void @slot_after_a_loop(ptr %to, ptr %from, i64 %length) {
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %length, i1 false)
  %slot = alloca i32
  store volatile i32 1, ptr %slot
  ret void
}

; The second load may read what the store wrote.
; CHECK-LABEL: not_across_a_store(
; CHECK-NOT: .v2
; CHECK: ret;
define i32 @not_across_a_store(ptr %p, ptr %q) {
  %a = load i32, ptr %p, align 8
  store i32 0, ptr %q
  %next = getelementptr i32, ptr %p, i64 1
  %b = load i32, ptr %next
  %sum = add i32 %a, %b
  ret i32 %sum
}

; CHECK-LABEL: misaligned(
; CHECK-COUNT-4: ld.u16
define double @misaligned(ptr %p) {
  %x = load double, ptr %p, align 2
  ret double %x
}

; CHECK-LABEL: local(
; CHECK: .local .align 16 .b8 $depot[400];
; CHECK-NOT: call
; CHECK: st.local.v4.u32
; CHECK: ld.local.u32
define i32 @local(i64 %i, i8 %byte) {
  %array = alloca [100 x i32], align 16
  call void @llvm.memset.p0.i64(ptr align 16 %array, i8 %byte, i64 400, i1 false)
  %at = getelementptr i32, ptr %array, i64 %i
  %x = load i32, ptr %at
  ret i32 %x
}
