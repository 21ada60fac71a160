; Variadic arguments are read from the register save area until that runs out, and then from the stack.

; Reads `count` pairs of an integer and a double as the digits of one number.
define internal double @digits(i32 %count, ptr %list) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %number = phi double [ 0.0, %entry ], [ %longer, %loop ]
  %integer = va_arg ptr %list, i32
  %float = va_arg ptr %list, double
  %converted = sitofp i32 %integer to double
  %digit = fsub double %converted, %float
  %shifted = fmul double %number, 10.0
  %longer = fadd double %shifted, %digit
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %done
done:
  ret double %longer
}

; The copy is made after one pair, and goes on from there by itself.
define double @twice(double %scale, i32 %count, ...) noinline {
  %list = alloca [24 x i8], align 16
  %copy = alloca [24 x i8], align 16
  call void @llvm.va_start.p0(ptr %list)
  %first = call double @digits(i32 1, ptr %list)
  call void @llvm.va_copy.p0(ptr %copy, ptr %list)
  %rest = call double @digits(i32 %count, ptr %list)
  %second = call double @digits(i32 1, ptr %copy)
  call void @llvm.va_end.p0(ptr %copy)
  call void @llvm.va_end.p0(ptr %list)
  %product = fmul double %first, %second
  %fraction = fmul double %product, %scale
  %result = fadd double %rest, %fraction
  ret double %result
}

; EXPECT: many() == 123456789.25
define double @many() {
  %result = call double (double, i32, ...) @twice(double 0.125, i32 9, i32 3, double 1.0, i32 3, double 2.0,
      i32 5, double 3.0, i32 7, double 4.0, i32 9, double 5.0, i32 11, double 6.0, i32 13, double 7.0,
      i32 15, double 8.0, i32 17, double 9.0, i32 19, double 10.0)
  ret double %result
}

declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_copy.p0(ptr, ptr)
declare void @llvm.va_end.p0(ptr)
