; Address space 256 is relative to %gs. A plain store would write somewhere else.

define void @poke() {
  store i32 1, ptr addrspace(256) inttoptr (i64 8 to ptr addrspace(256))
  ; ERROR: 3: the type `ptr addrspace(256)` is not supported
  ret void
}
