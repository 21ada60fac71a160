; What one instruction cannot do atomically is left to libatomic, with C's number for the ordering.

; A plain move that crosses a cache line is not atomic.
; CHECK-LABEL: misaligned:
; CHECK: movl $2, %e
; CHECK: callq __atomic_load@PLT
define i32 @misaligned(ptr %p) {
  %value = load atomic i32, ptr %p acquire, align 2
  ret i32 %value
}

; CHECK-LABEL: natural:
; CHECK-NOT: call
define i64 @natural(ptr %p) {
  %value = load atomic i64, ptr %p acquire, align 8
  ret i64 %value
}

; CHECK-LABEL: wide:
; CHECK: callq __atomic_load@PLT
; CHECK: callq __atomic_compare_exchange@PLT
define i128 @wide(ptr %p) {
  %old = atomicrmw add ptr %p, i128 1 seq_cst
  ret i128 %old
}
