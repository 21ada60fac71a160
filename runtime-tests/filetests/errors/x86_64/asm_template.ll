define void @spin() {
  call void asm sideeffect "pause", ""()
  ; ERROR: 3: inline assembly with a template that is not empty is not supported
  ret void
}
