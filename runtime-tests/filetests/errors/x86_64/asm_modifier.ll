define void @high() {
  call void asm sideeffect "inc ${0:h}", "{si}"(i32 1)
  ; ERROR: 3: the template cannot name operand 0 with the modifier 'h'
  ret void
}
