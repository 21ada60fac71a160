; A garbage collector that scans the stack has the callee-saved registers put there.

; CHECK-LABEL: by_builtin:
; CHECK-COUNT-6: push
; CHECK: callq scan
define void @by_builtin() {
  call void @llvm.eh.unwind.init()
  call void @scan()
  ret void
}

; CHECK-LABEL: by_clobbers:
; CHECK: pushq %r12
; CHECK: callq scan
define void @by_clobbers() {
  call void asm sideeffect "", "~{r12}"()
  call void @scan()
  ret void
}

declare void @scan()
