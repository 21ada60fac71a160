; The bit that is shifted out of a widened sum.

; EXPECT: carry(-1, 1) == 1
; EXPECT: carry(-2, 1) == 0
define i64 @carry(i64 %x, i64 %y) {
  %a = zext i64 %x to i128
  %b = zext i64 %y to i128
  %sum = add i128 %a, %b
  %high = lshr i128 %sum, 64
  %carry = trunc i128 %high to i64
  ret i64 %carry
}

; The sum is used, and the flags overwritten, long before the carry is asked for.
; EXPECT: sum_used_first(-1, 6) == 501
; EXPECT: sum_used_first(3, 6) == 900
; EXPECT: sum_used_first(-1, 1) == -1
define i64 @sum_used_first(i64 %x, i64 %y) {
  %a = zext i64 %x to i128
  %b = zext i64 %y to i128
  %sum = add i128 %a, %b
  %low = trunc i128 %sum to i64
  %scaled = mul i64 %low, 100
  %zero = icmp eq i64 %scaled, 0
  br i1 %zero, label %early, label %late
early:
  ret i64 -1
late:
  %high = lshr i128 %sum, 64
  %carry = trunc i128 %high to i64
  %both = add i64 %scaled, %carry
  ret i64 %both
}

; With one bit to spare the carry is the sign, so `ashr` differs from `lshr`.
; EXPECT: carry_is_sign(1, 1) == 3
; EXPECT: carry_is_sign(1, 0) == 0
define i64 @carry_is_sign(i64 %x, i64 %y) {
  %p = trunc i64 %x to i1
  %q = trunc i64 %y to i1
  %a = zext i1 %p to i2
  %b = zext i1 %q to i2
  %sum = add i2 %a, %b
  %high = ashr i2 %sum, 1
  %wide = zext i2 %high to i64
  ret i64 %wide
}
