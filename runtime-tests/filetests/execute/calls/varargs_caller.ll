; More integers and floats than there are registers for, with a `long double` between them.

@format = private constant [69 x i8] c"%d %g %ld %g %s %g %c %g %u %g %Lg %d %g %g %g %g %lx %g %g and %hd\0A\00"
@word = private constant [5 x i8] c"word\00"

; STDOUT: -1 0.5 -5000000000 1.5 word 2.5 x 3.5 4294967295 4.5 10.5 6 5.5 6.5 7.5 8.5 fffffffffffffffe 9.5 -0 and 7
; STATUS: 106
define i32 @main() {
  %length = call i32 (ptr, ...) @printf(ptr @format, i32 -1, double 0.5, i64 -5000000000, double 1.5, ptr @word,
      double 2.5, i32 120, double 3.5, i32 -1, double 4.5, x86_fp80 0xK4002A800000000000000, i32 6, double 5.5,
      double 6.5, double 7.5, double 8.5, i64 -2, double 9.5, double -0.0, i32 7)
  ret i32 %length
}

declare i32 @printf(ptr, ...)
