; The C library reads a `va_list` that minicc's code made, after named arguments that reach the stack.

@format = private constant [15 x i8] c"%d %g %Lg %ld\0A\00"

define void @print(ptr %format, ...) noinline {
  %list = alloca [24 x i8], align 16
  call void @llvm.va_start.p0(ptr %list)
  call i32 @vprintf(ptr %format, ptr %list)
  call void @llvm.va_end.p0(ptr %list)
  ret void
}

define void @print_late(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, float %g, ptr %format, ...) noinline {
  %list = alloca [24 x i8], align 16
  call void @llvm.va_start.p0(ptr %list)
  call i32 @vprintf(ptr %format, ptr %list)
  call void @llvm.va_end.p0(ptr %list)
  ret void
}

; STDOUT: 1 2.5 3 4
; STDOUT: 5 6.5 7 8
define i32 @main() {
  call void (ptr, ...) @print(ptr @format, i32 1, double 2.5, x86_fp80 0xK4000C000000000000000, i64 4)
  call void (i64, i64, i64, i64, i64, i64, float, ptr, ...) @print_late(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0,
      float 9.0, ptr @format, i32 5, double 6.5, x86_fp80 0xK4001E000000000000000, i64 8)
  ret i32 0
}

declare i32 @vprintf(ptr, ptr)
declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_end.p0(ptr)
