; RUN: -march=nvptx64
define i32 @f(i64 %index) {
  %slots = alloca [4 x i32]
  %slot = getelementptr i32, ptr %slots, i64 %index
  %old = atomicrmw add ptr %slot, i32 1 monotonic
; ERROR: 3: PTX cannot express an atomic update of `.local` memory
  ret i32 %old
}
