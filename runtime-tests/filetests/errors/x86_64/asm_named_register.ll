; The program means to read the stack pointer, so an arbitrary value will not do.

define i64 @stack_pointer() {
  %value = call i64 asm "", "={rsp}"()
  ; ERROR: 3: the constraint `={rsp}` on this operand is not supported
  ret i64 %value
}
