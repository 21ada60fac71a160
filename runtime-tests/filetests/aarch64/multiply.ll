; Multiplications absorb additions and extensions, and simple factors need none.
; FLAGS: -march=aarch64

; CHECK-LABEL: add_product:
; CHECK: madd x0, x0, x1, x2
define i64 @add_product(i64 %a, i64 %b, i64 %c) {
  %p = mul i64 %a, %b
  %r = add i64 %c, %p
  ret i64 %r
}

; EXPECT: subtract_long(-3, 2000000000, 1) == 6000000001
; CHECK-LABEL: subtract_long:
; CHECK: smsubl x0, w0, w1, x2
define i64 @subtract_long(i32 %a, i32 %b, i64 %c) {
  %x = sext i32 %a to i64
  %y = sext i32 %b to i64
  %p = mul i64 %x, %y
  %r = sub i64 %c, %p
  ret i64 %r
}

; EXPECT: mixed_signs(-1, -1) == -4294967295
; CHECK-LABEL: mixed_signs:
; CHECK-NOT: mull
; CHECK: mul x0
define i64 @mixed_signs(i32 %a, i32 %b) {
  %x = sext i32 %a to i64
  %y = zext i32 %b to i64
  %r = mul i64 %x, %y
  ret i64 %r
}

; CHECK-LABEL: high_half:
; CHECK: .cfi_startproc
; CHECK-NEXT: umulh x0, x0, x1
; CHECK-NEXT: ret
define i64 @high_half(i64 %a, i64 %b) {
  %x = zext i64 %a to i128
  %y = zext i64 %b to i128
  %p = mul i128 %x, %y
  %h = lshr i128 %p, 64
  %r = trunc i128 %h to i64
  ret i64 %r
}

; CHECK-LABEL: remainder:
; CHECK: sdiv
; CHECK-NEXT: msub
define i32 @remainder(i32 %a, i32 %b) {
  %r = srem i32 %a, %b
  ret i32 %r
}

; EXPECT: times_minus_seven(6) == -42
; CHECK-LABEL: times_minus_seven:
; CHECK: sub w0, w0, w0, lsl #3
define i32 @times_minus_seven(i32 %a) {
  %r = mul i32 %a, -7
  ret i32 %r
}
