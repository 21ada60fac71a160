; The arguments would go in registers that the caller must get back.

define preserve_mostcc void @thunk(ptr %callee) {
  musttail call preserve_mostcc void %callee(ptr null)
  ; ERROR: 3: this `musttail` call in the calling convention 'preserve_mostcc' is not supported
  ret void
}
