; A product of this width is a loop. (2^2500 + a) * (2^2500 - b) has a - b in its middle, less a borrow.
; EXPECT: middle(1000, 7) == 992
; EXPECT: middle(3, 10) == -8
define i64 @middle(i64 %a, i64 %b) {
  %power = shl i4000 1, 2500
  %wide_a = zext i64 %a to i4000
  %wide_b = zext i64 %b to i4000
  %above = add i4000 %power, %wide_a
  %below = sub i4000 %power, %wide_b
  %product = mul i4000 %above, %below
  %shifted = lshr i4000 %product, 2500
  %result = trunc i4000 %shifted to i64
  ret i64 %result
}
