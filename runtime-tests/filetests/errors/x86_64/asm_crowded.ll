define void @five() {
  call void asm sideeffect "nop", "Q,Q,Q,Q,~{rbx}"(i8 1, i8 2, i8 3, i8 4)
  ; ERROR: 3: inline assembly that needs more registers than are free is not supported
  ret void
}
