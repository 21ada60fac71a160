define void @shift() {
  call void asm sideeffect "shl $0, %eax", "I"(i32 32)
  ; ERROR: 3: the constraint `I` on this operand is not supported
  ret void
}
