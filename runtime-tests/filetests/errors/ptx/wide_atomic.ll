; RUN: -march=nvptx64
define void @f(ptr %p) {
  %old = atomicrmw xchg ptr %p, i128 1 monotonic
; ERROR: 3: `atomicrmw xchg` of `i128` is not supported
  ret void
}
