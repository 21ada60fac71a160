; Calls in tail position that must not become jumps.

; The callee leaves `rax` as it was, but the caller owes its pointer there.
; CHECK-LABEL: returns_pointer:
; CHECK: callq keeps_rax
define void @returns_pointer(ptr sret([4 x i64]) %p) {
  tail call preserve_mostcc void @keeps_rax(ptr sret([4 x i64]) %p)
  ret void
}

; CHECK-LABEL: wants_its_frame_seen:
; CHECK: callq fmod
define double @wants_its_frame_seen(double %a, double %b) "disable-tail-calls"="true" {
  %r = frem double %a, %b
  ret double %r
}

declare preserve_mostcc void @keeps_rax(ptr sret([4 x i64]))
