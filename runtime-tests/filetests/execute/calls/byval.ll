; A `byval` argument is the callee's own copy, at the alignment that it asks for.

%small = type { i64, i64, i8 }
%big = type [500 x i64]

@original = global %small { i64 1, i64 20, i8 3 }
@array = global %big zeroinitializer, align 64

define i64 @consume(ptr byval(%small) align 8 %copy, i64 %scale) noinline {
  %at = getelementptr %small, ptr %copy, i64 0, i32 1
  %value = load i64, ptr %at
  store volatile i64 -1, ptr %at
  %result = mul i64 %value, %scale
  ret i64 %result
}

; EXPECT: original_is_untouched() == 2020
define i64 @original_is_untouched() {
  %first = call i64 @consume(ptr byval(%small) align 8 @original, i64 1)
  %second = call i64 @consume(ptr byval(%small) align 8 @original, i64 100)
  %sum = add i64 %first, %second
  ret i64 %sum
}

define i64 @consume_big(i64 %a, ptr byval(%small) align 8 %first, ptr byval(%big) align 64 %second, double %b) noinline {
  %address = ptrtoint ptr %second to i64
  %hidden = call i64 @identity(i64 %address)
  %misalignment = and i64 %hidden, 63
  %at = getelementptr i64, ptr %second, i64 499
  %last = load i64, ptr %at
  %passed_on = call i64 @consume(ptr byval(%small) align 8 %first, i64 %a)
  %integer = fptosi double %b to i64
  %s1 = add i64 %last, %passed_on
  %s2 = add i64 %s1, %integer
  %s3 = add i64 %s2, %misalignment
  ret i64 %s3
}

; Making the large copy must not disturb the arguments that go in registers.
; EXPECT: large_copy(5, 3.0) == 7103
define i64 @large_copy(i64 %a, double %b) {
  store i64 7000, ptr getelementptr (i64, ptr @array, i64 499)
  %result = call i64 @consume_big(i64 %a, ptr byval(%small) align 8 @original, ptr byval(%big) align 64 @array, double %b)
  ret i64 %result
}

define i64 @identity(i64 %x) noinline {
  ret i64 %x
}
