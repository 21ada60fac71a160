; RUN: -march=nvptx64
define i32 @f() {
  %slot = alloca i32
  %old = atomicrmw add ptr %slot, i32 1 monotonic
; ERROR: 3: PTX cannot express an atomic update of `.local` memory
  ret i32 %old
}
