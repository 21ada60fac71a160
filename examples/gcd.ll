; Euclid's algorithm. Any function can be called from the command line:
;
;   minicc --run examples/gcd.ll --entry gcd -- 1071 462

@format = private constant [21 x i8] c"gcd(%lu, %lu) = %lu\0A\00"

declare i32 @printf(ptr, ...)

define i64 @gcd(i64 %first, i64 %second) {
entry:
  br label %test

test:
  %a = phi i64 [ %first, %entry ], [ %b, %step ]
  %b = phi i64 [ %second, %entry ], [ %remainder, %step ]
  %is_done = icmp eq i64 %b, 0
  br i1 %is_done, label %done, label %step

step:
  %remainder = urem i64 %a, %b
  br label %test

done:
  ret i64 %a
}

define i32 @main() {
  %divisor = call i64 @gcd(i64 1071, i64 462)
  call i32 (ptr, ...) @printf(ptr @format, i64 1071, i64 462, i64 %divisor)
  ret i32 0
}
