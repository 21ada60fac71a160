; Truncated operations that would give another result if they were done in the narrow type.

; EXPECT: shift_amount(1, 33) == 0
define i32 @shift_amount(i64 %x, i64 %by) {
  %shifted = shl i64 %x, %by
  %low = trunc i64 %shifted to i32
  ret i32 %low
}

; EXPECT: bits_shifted_in(0x500000000) == 0x50000000
define i32 @bits_shifted_in(i64 %x) {
  %shifted = lshr i64 %x, 4
  %low = trunc i64 %shifted to i32
  ret i32 %low
}

; EXPECT: wide_dividend(0x100000005, 7) == 613566759
define i32 @wide_dividend(i64 %x, i64 %y) {
  %dividend = and i64 %x, 8589934591
  %divisor = and i64 %y, 255
  %quotient = udiv i64 %dividend, %divisor
  %remainder = urem i64 %dividend, %divisor
  %sum = add i64 %quotient, %remainder
  %low = trunc i64 %sum to i32
  ret i32 %low
}

; The wide sum does not wrap, but its low half does.
; EXPECT: wraps_when_narrow(2147483647, 1) == -2147483648
define i64 @wraps_when_narrow(i64 %x, i64 %y) {
  %sum = add nuw nsw i64 %x, %y
  %low = trunc i64 %sum to i32
  %back = sext i32 %low to i64
  ret i64 %back
}

; In 32 bits this division would trap.
; EXPECT: most_negative(-2147483648, -1) == -2147483648
define i32 @most_negative(i32 %x, i32 %y) {
  %a = sext i32 %x to i64
  %b = sext i32 %y to i64
  %quotient = sdiv i64 %a, %b
  %low = trunc i64 %quotient to i32
  ret i32 %low
}

@bytes = constant [4 x i8] c"\01\02\03\04"

; An addition that may wrap cannot become part of a 64-bit address.
; EXPECT: wrapping_index(-1) == 2
define i32 @wrapping_index(i32 %i) {
  %next = add i32 %i, 2
  %index = zext i32 %next to i64
  %at = getelementptr i8, ptr @bytes, i64 %index
  %byte = load i8, ptr %at
  %wide = zext i8 %byte to i32
  ret i32 %wide
}
