; RUN: -march=nvptx64
define void @f(ptr %p, float %x) {
  call void asm sideeffect "nanosleep.u32 $0;", "l"(float %x)
; ERROR: 3: the constraint `l` on this operand is not supported
  ret void
}
