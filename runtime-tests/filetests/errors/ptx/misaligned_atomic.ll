; RUN: -march=nvptx64
define void @f(ptr %p) {
  %old = atomicrmw add ptr %p, i32 1 monotonic, align 2
; ERROR: 3: an atomic access aligned to less than its size is not supported
  ret void
}
