; RUN: -march=nvptx64
define void @f(ptr %p) {
  %old = atomicrmw add ptr %p, i32 1 monotonic, align 2
; ERROR: 3: `atomicrmw add` of `i32`
  ret void
}
