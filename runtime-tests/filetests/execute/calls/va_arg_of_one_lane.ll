; A vector of one integer is passed as that integer, so `va_arg` must not look among the floats.

declare void @llvm.va_start.p0(ptr)

define i64 @first(i32 %count, ...) noinline {
  %list = alloca [24 x i8], align 8
  call void @llvm.va_start.p0(ptr %list)
  %vector = va_arg ptr %list, <1 x i64>
  %lane = extractelement <1 x i64> %vector, i32 0
  ret i64 %lane
}

; EXPECT: pass() == 42
define i64 @pass() {
  %result = call i64 (i32, ...) @first(i32 1, <1 x i64> <i64 42>)
  ret i64 %result
}
