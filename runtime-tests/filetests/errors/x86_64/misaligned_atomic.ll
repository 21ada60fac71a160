; A plain move that crosses a cache line is not atomic.

define i32 @peek(ptr %p) {
  %v = load atomic i32, ptr %p seq_cst, align 2
  ; ERROR: 3: an atomic access aligned to less than its size is not supported
  ret i32 %v
}
