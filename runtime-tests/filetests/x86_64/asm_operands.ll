; Where the operands of inline assembly go, given a choice.

@outside = external global i32

; CHECK-LABEL: address_in_register:
; CHECK: movq outside@GOTPCREL(%rip), %rax
; CHECK: push %rax
; CHECK: push %rax
; CHECK: push $7
; CHECK: call outside
define void @address_in_register() {
  call void asm sideeffect "push $0", "imr"(ptr @outside)
  call void asm sideeffect "push $0", "g"(ptr @outside)
  call void asm sideeffect "push $0", "imr"(i64 7)
  call void asm sideeffect "call ${0:P}", "X"(ptr @outside)
  ret void
}

; CHECK-LABEL: tied_object:
; CHECK: # (%rax) is (%rax)
define void @tied_object(ptr %object) {
  call void asm "# $0 is $1", "=*r|m,*0"(ptr elementtype([3 x i64]) %object, ptr elementtype([3 x i64]) %object)
  ret void
}

; CHECK-LABEL: narrower_output:
; CHECK: shr %eax
; CHECK: movb %al, (%rdi)
define void @narrower_output(ptr %byte, i32 %x) {
  call void asm "shr $1", "=*rm,0"(ptr elementtype(i8) %byte, i32 %x)
  ret void
}
