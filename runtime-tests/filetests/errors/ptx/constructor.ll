; RUN: -march=nvptx64
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @f, ptr null }]
define void @f() {
; ERROR: 13: PTX cannot express a global constructor
  ret void
}
