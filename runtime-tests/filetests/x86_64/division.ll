; Only a divisor that is unknown takes a division.

; CHECK-LABEL: unsigned_by_ten:
; CHECK-NOT: div
; CHECK: imulq
; CHECK-NEXT: shrq $35,
define i32 @unsigned_by_ten(i32 %x) {
  %quotient = udiv i32 %x, 10
  ret i32 %quotient
}

; CHECK-LABEL: signed_by_seven:
; CHECK: $5270498306774157605,
; CHECK-NOT: div
define i64 @signed_by_seven(i64 %x) {
  %quotient = sdiv i64 %x, 7
  ret i64 %quotient
}

; CHECK-LABEL: remainder_by_sixteen:
; CHECK: andl $15,
; CHECK-NOT: div
define i64 @remainder_by_sixteen(i64 %x) {
  %remainder = urem i64 %x, 16
  ret i64 %remainder
}

; CHECK-LABEL: exact_by_eight:
; CHECK-NOT: shr
; CHECK: sarq $3,
define i64 @exact_by_eight(i64 %x) {
  %quotient = sdiv exact i64 %x, 8
  ret i64 %quotient
}

; A negative dividend must round up.
; CHECK-LABEL: inexact_by_eight:
; CHECK: sarq $63,
; CHECK: sarq $3,
define i64 @inexact_by_eight(i64 %x) {
  %quotient = sdiv i64 %x, 8
  ret i64 %quotient
}

; CHECK-LABEL: quotient_and_remainder:
; CHECK-COUNT-1: idivl
define i32 @quotient_and_remainder(i32 %a, i32 %b) {
  %quotient = sdiv i32 %a, %b
  %remainder = srem i32 %a, %b
  %both = xor i32 %quotient, %remainder
  ret i32 %both
}

; CHECK-LABEL: of_different_signedness:
; CHECK-COUNT-2: divl
define i32 @of_different_signedness(i32 %a, i32 %b) {
  %quotient = sdiv i32 %a, %b
  %remainder = urem i32 %a, %b
  %both = xor i32 %quotient, %remainder
  ret i32 %both
}
