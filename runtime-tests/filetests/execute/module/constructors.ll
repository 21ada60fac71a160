; Constructors run by rising priority before `main`, and destructors by falling priority after the `atexit` handlers.

@llvm.global_ctors = appending global [3 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @third, ptr null },
  { i32, ptr, ptr } { i32 1000, ptr @second, ptr null },
  { i32, ptr, ptr } { i32 200, ptr @first, ptr null }
]
@llvm.global_dtors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 200, ptr @first, ptr null },
  { i32, ptr, ptr } { i32 65535, ptr @third, ptr null }
]
@format = private constant [4 x i8] c"%d\0A\00"

define internal void @first() {
  call i32 (ptr, ...) @printf(ptr @format, i32 1)
  ret void
}

define internal void @second() {
  call i32 (ptr, ...) @printf(ptr @format, i32 2)
  ret void
}

define internal void @third() {
  call i32 (ptr, ...) @printf(ptr @format, i32 3)
  ret void
}

; STDOUT: 1
; STDOUT: 2
; STDOUT: 3
; STDOUT: 0
; STDOUT: 2
; STDOUT: 3
; STDOUT: 1
; STATUS: 9
define i32 @main() {
  call i32 @atexit(ptr @second)
  call i32 (ptr, ...) @printf(ptr @format, i32 0)
  call void @exit(i32 9)
  unreachable
}

declare i32 @printf(ptr, ...)
declare i32 @atexit(ptr)
declare void @exit(i32)
