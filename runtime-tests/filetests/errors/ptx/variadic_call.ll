; RUN: -march=nvptx64
declare void @log(i32, ...)
define void @f(ptr %p, float %x) {
  call void (i32, ...) @log(i32 1, i32 2)
; ERROR: 3: PTX cannot express a variadic call
  ret void
}
