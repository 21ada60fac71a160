; SSE converts only signed integers, so the upper half of the `u64` range takes another path.

; The second value lies just above a tie, which halving it must not hide.
; EXPECT: to_double(-1) == 1.8446744073709552e+19
; EXPECT: to_double(0x8000000000000401) == 9.223372036854778e+18
; EXPECT: to_double(0) == 0.0
define double @to_double(i64 %x) {
  %result = uitofp i64 %x to double
  ret double %result
}

; Going through a double would round twice.
; EXPECT: to_float_bits(0x8000008000000001) == 0x5f000001
; EXPECT: to_float_bits(0x4000004000000001) == 0x5e800001
define i32 @to_float_bits(i64 %x) {
  %float = uitofp i64 %x to float
  %bits = bitcast float %float to i32
  ret i32 %bits
}

; EXPECT: from_double(9223372036854775808.0) == 0x8000000000000000
; EXPECT: from_double(18446744073709549568.0) == -2048
; EXPECT: from_double(9223372036854774784.0) == 0x7ffffffffffffc00
; EXPECT: from_double(-0.9) == 0
define i64 @from_double(double %x) {
  %result = fptoui double %x to i64
  ret i64 %result
}

; EXPECT: to_u32(4294967295.5) == 4294967295
define i64 @to_u32(double %x) {
  %word = fptoui double %x to i32
  %wide = zext i32 %word to i64
  ret i64 %wide
}

; EXPECT: saturating(nan) == 0
; EXPECT: saturating(-5.0) == 0
; EXPECT: saturating(1e30) == -1
define i64 @saturating(double %x) {
  %result = call i64 @llvm.fptoui.sat.i64.f64(double %x)
  ret i64 %result
}

declare i64 @llvm.fptoui.sat.i64.f64(double)
