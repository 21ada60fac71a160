define void @framed() "frame-pointer"="all" {
  call void asm sideeffect "nop", "~{rbp}"()
  ; ERROR: 3: this assembly needs the function's frame pointer
  ret void
}
