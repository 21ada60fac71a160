; An `i128` that does not fit in the remaining registers goes to the stack whole, and a later word takes the register.

define i128 @callee(i64 %a, i128 %b, i128 %c, i128 %spilled, i64 %last_register, i64 %word, i128 %aligned) noinline {
  %r = zext i64 %last_register to i128
  %w = zext i64 %word to i128
  %s1 = sub i128 %b, %c
  %s2 = mul i128 %spilled, %r
  %s3 = mul i128 %aligned, %w
  %s4 = add i128 %s1, %s2
  %s5 = add i128 %s4, %s3
  ret i128 %s5
}

; EXPECT: half(0) == 735
; EXPECT: half(64) == 424
define i64 @half(i64 %shift) {
  ; The words, high and low, are (5, 6), (1, 1), (2, 3) and (4, 7).
  %result = call i128 @callee(i64 0, i128 92233720368547758086, i128 18446744073709551617, i128 36893488147419103235,
      i64 10, i64 100, i128 73786976294838206471)
  %by = zext i64 %shift to i128
  %shifted = lshr i128 %result, %by
  %word = trunc i128 %shifted to i64
  ret i64 %word
}
