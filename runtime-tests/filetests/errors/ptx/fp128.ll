; RUN: -march=nvptx64
define void @f(ptr %p) {
  store fp128 0xL00000000000000000000000000000000, ptr %p
; ERROR: 3: the type `fp128` is not supported
  ret void
}
