; One half of this argument may be in a register and the other on the stack.

define void @next(ptr %list, ptr %to) {
  %v = va_arg ptr %list, <8 x float>
  ; ERROR: 3: `va_arg` of `<8 x float>` is not supported
  store <8 x float> %v, ptr %to
  ret void
}
