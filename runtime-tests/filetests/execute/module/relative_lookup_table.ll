; A table of 32-bit distances from its own start, as clang makes from a switch over strings.

@zero = private unnamed_addr constant [5 x i8] c"zero\00"
@one = private unnamed_addr constant [4 x i8] c"one\00"
@table = private unnamed_addr constant [3 x i32] [
  i32 trunc (i64 sub (i64 ptrtoint (ptr @zero to i64), i64 ptrtoint (ptr @table to i64)) to i32),
  i32 trunc (i64 sub (i64 ptrtoint (ptr @one to i64), i64 ptrtoint (ptr @table to i64)) to i32),
  i32 trunc (i64 sub (i64 ptrtoint (ptr getelementptr (i8, ptr @two, i64 7) to i64), i64 ptrtoint (ptr @table to i64)) to i32)
], align 4
@two = internal global [11 x i8] c"twenty-two\00"

define void @print(i64 %index) noinline {
  %offset = shl i64 %index, 2
  %name = call ptr @llvm.load.relative.i64(ptr @table, i64 %offset)
  call i32 @puts(ptr %name)
  ret void
}

; STDOUT: two
; STDOUT: zero
; STDOUT: one
define i32 @main() {
  call void @print(i64 2)
  call void @print(i64 0)
  call void @print(i64 1)
  ret i32 0
}

declare ptr @llvm.load.relative.i64(ptr, i64)
declare i32 @puts(ptr)
