; RUN: -c
define void @spin() {
; ERROR: 13: the assembler refuses `pouse %eax`: no such instruction
  call void asm sideeffect "nop\0Apouse $0", "r"(i32 1)
  ret void
}
