; Copies and fills that are short enough to be expanded in place touch exactly their own bytes.

@text = global [41 x i8] c"abcdefghijklmnopqrstuvwxyz0123456789ABCD\00"

; STDOUT: a0123456ijklmnopqrstuvwxyz0123456789ABCD
; STDOUT: a01a0123456ijklmnopqrstuvwxyz012345678CD
; STDOUT: 01a0123456ijklmnopqqrstuvwxyz012345678CD
; STDOUT: 01a---------------------vw...012345678CD
define i32 @main(i32 %count) {
  %at1 = getelementptr i8, ptr @text, i64 1
  %at3 = getelementptr i8, ptr @text, i64 3
  %at26 = getelementptr i8, ptr @text, i64 26
  call void @llvm.memcpy.p0.p0.i64(ptr %at1, ptr %at26, i64 7, i1 false)
  call i32 @puts(ptr @text)
  call void @llvm.memmove.p0.p0.i64(ptr %at3, ptr @text, i64 35, i1 false)
  call i32 @puts(ptr @text)
  call void @llvm.memmove.p0.p0.i64(ptr @text, ptr %at1, i64 19, i1 false)
  call i32 @puts(ptr @text)
  %garbage = add i32 %count, 4652
  %dash = trunc i32 %garbage to i8
  call void @llvm.memset.p0.i64(ptr %at3, i8 %dash, i64 21, i1 false)
  call void @llvm.memset.p0.i64(ptr %at26, i8 46, i64 3, i1 false)
  call void @llvm.memset.p0.i64(ptr @text, i8 0, i64 0, i1 false)
  call i32 @puts(ptr @text)
  ret i32 0
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare i32 @puts(ptr)
