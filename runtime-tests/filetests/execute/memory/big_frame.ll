; Probing a frame of many pages must leave the argument registers alone, %al of a variadic call included.

define double @big(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, ...) noinline {
  %list = alloca [32 x i8], align 16
  %array = alloca [131072 x i64]
  %last = getelementptr i64, ptr %array, i64 131071
  store volatile i64 %a, ptr %array
  store volatile i64 %g, ptr %last
  call void @llvm.va_start.p0(ptr %list)
  %float = va_arg ptr %list, double
  call void @llvm.va_end.p0(ptr %list)
  %low = load volatile i64, ptr %array
  %high = load volatile i64, ptr %last
  %s1 = add i64 %low, %high
  %s2 = add i64 %s1, %b
  %s3 = add i64 %s2, %c
  %s4 = add i64 %s3, %d
  %s5 = add i64 %s4, %e
  %s6 = add i64 %s5, %f
  %sum = sitofp i64 %s6 to double
  %result = fadd double %sum, %float
  ret double %result
}

; EXPECT: calls_big() == 7654321.5
define double @calls_big() {
  %result = call double (i64, i64, i64, i64, i64, i64, i64, ...)
      @big(i64 1, i64 20, i64 300, i64 4000, i64 50000, i64 600000, i64 7000000, double 0.5)
  ret double %result
}

declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_end.p0(ptr)
