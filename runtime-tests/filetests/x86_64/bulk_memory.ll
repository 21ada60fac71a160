; A short `memcpy`, `memmove` or `memset` of a constant length is a few moves.

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; The second piece overlaps the first.
; CHECK-LABEL: copy_seven:
; CHECK: movl (%rsi),
; CHECK-NEXT: , (%rdi)
; CHECK-NEXT: movl 3(%rsi),
; CHECK-NEXT: , 3(%rdi)
; CHECK-NEXT: retq
define void @copy_seven(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 7, i1 false)
  ret void
}

; CHECK-LABEL: move_reads_first:
; CHECK: movups (%rsi),
; CHECK-NEXT: movups 16(%rsi),
; CHECK-NEXT: , (%rdi)
; CHECK-NEXT: , 16(%rdi)
define void @move_reads_first(ptr %to, ptr %from) {
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 32, i1 false)
  ret void
}

; CHECK-LABEL: fill_twelve:
; CHECK: movq $-1, (%rdi)
; CHECK-NEXT: movl $-1, 8(%rdi)
; CHECK-NEXT: retq
define void @fill_twelve(ptr %to) {
  call void @llvm.memset.p0.i64(ptr %to, i8 -1, i64 12, i1 false)
  ret void
}

; CHECK-LABEL: copy_long:
; CHECK: memcpy@PLT
define void @copy_long(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 1000, i1 false)
  ret void
}

; CHECK-LABEL: fill_unknown_length:
; CHECK: memset@PLT
define void @fill_unknown_length(ptr %to, i64 %length) {
  call void @llvm.memset.p0.i64(ptr %to, i8 0, i64 %length, i1 false)
  ret void
}
