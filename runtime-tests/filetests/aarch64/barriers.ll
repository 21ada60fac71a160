; No access moves across a compiler barrier to join its neighbour: a signal handler could see the order.
; FLAGS: -march=aarch64

; CHECK-LABEL: no_barrier:
; CHECK: stp x1, x1, [x0]
define void @no_barrier(ptr %p, i64 %x) {
  %data = getelementptr i64, ptr %p, i64 5
  %flag = getelementptr i64, ptr %p, i64 1
  store i64 %x, ptr %p
  store i64 %x, ptr %data
  store i64 %x, ptr %flag
  ret void
}

; CHECK-LABEL: empty_assembly:
; CHECK: str x1, [x0, #40]
; CHECK: str x1, [x0, #8]
define void @empty_assembly(ptr %p, i64 %x) {
  %data = getelementptr i64, ptr %p, i64 5
  %flag = getelementptr i64, ptr %p, i64 1
  store i64 %x, ptr %p
  store i64 %x, ptr %data
  call void asm sideeffect "", "~{memory}"()
  store i64 %x, ptr %flag
  ret void
}

; CHECK-LABEL: signal_fence:
; CHECK: str x1, [x0, #40]
; CHECK: str x1, [x0, #8]
define void @signal_fence(ptr %p, i64 %x) {
  %data = getelementptr i64, ptr %p, i64 5
  %flag = getelementptr i64, ptr %p, i64 1
  store i64 %x, ptr %p
  store i64 %x, ptr %data
  fence syncscope("singlethread") release
  store i64 %x, ptr %flag
  ret void
}
