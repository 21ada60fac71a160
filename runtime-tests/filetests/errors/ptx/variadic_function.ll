; RUN: -march=nvptx64
define void @f(i32 %n, ...) {
; ERROR: 13: PTX cannot express the variadic function `f`
  ret void
}
