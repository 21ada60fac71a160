; RUN: -march=nvptx64
define void @f(ptr %p, float %x) {
  call void asm sideeffect "mov.b32 $1, $0;", "f"(float %x)
; ERROR: 3: the template has a `$` that names no operand
  ret void
}
