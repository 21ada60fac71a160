; Divisors that need each kind of fix-up after the multiplication, at the ends of the range.

; EXPECT: by_seven(-1) == 0x2492492492492492
; EXPECT: by_seven(6) == 0
define i64 @by_seven(i64 %x) {
  %quotient = udiv i64 %x, 7
  ret i64 %quotient
}

; EXPECT: by_minus_seven(-2147483648) == 306783378
; EXPECT: by_minus_seven(13) == -1
define i32 @by_minus_seven(i32 %x) {
  %quotient = sdiv i32 %x, -7
  ret i32 %quotient
}

; EXPECT: modulo_eight(-9) == -1
; EXPECT: modulo_eight(0x8000000000000000) == 0
define i64 @modulo_eight(i64 %x) {
  %remainder = srem i64 %x, 8
  ret i64 %remainder
}

; EXPECT: by_most_negative(-2147483648) == 1
; EXPECT: by_most_negative(-2147483647) == 0
define i32 @by_most_negative(i32 %x) {
  %quotient = sdiv i32 %x, -2147483648
  ret i32 %quotient
}

; EXPECT: by_huge(-1) == 2
; EXPECT: by_huge(-4) == -4
define i32 @by_huge(i32 %x) {
  %remainder = urem i32 %x, -3
  ret i32 %remainder
}

; EXPECT: exactly(-36) == -3
define i64 @exactly(i64 %x) {
  %quotient = sdiv exact i64 %x, 12
  ret i64 %quotient
}

; EXPECT: byte_by_fourteen(0x33fe) == 18
define i64 @byte_by_fourteen(i64 %x) {
  %byte = trunc i64 %x to i8
  %quotient = udiv i8 %byte, 14
  %wide = zext i8 %quotient to i64
  ret i64 %wide
}
