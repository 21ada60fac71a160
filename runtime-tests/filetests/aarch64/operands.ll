; Arithmetic and logic absorb a shift, an extension, a complement or an immediate.
; FLAGS: -march=aarch64

; CHECK-LABEL: shifted:
; CHECK: sub x0, x0, x1, lsr #7
define i64 @shifted(i64 %a, i64 %b) {
  %s = lshr i64 %b, 7
  %r = sub i64 %a, %s
  ret i64 %r
}

; EXPECT: extended(100, -2) == 84
; CHECK-LABEL: extended:
; CHECK: add x0, x0, w1, sxth #3
define i64 @extended(i64 %a, i16 %b) {
  %w = sext i16 %b to i64
  %s = shl i64 %w, 3
  %r = add i64 %s, %a
  ret i64 %r
}

; CHECK-LABEL: shifted_too_far:
; CHECK: sxth x
; CHECK: add x0, x0, {{[wx][0-9]+}}, lsl #5
define i64 @shifted_too_far(i64 %a, i16 %b) {
  %w = sext i16 %b to i64
  %s = shl i64 %w, 5
  %r = add i64 %s, %a
  ret i64 %r
}

; CHECK-LABEL: rotated:
; CHECK: eor w0, w0, w1, ror #27
define i32 @rotated(i32 %a, i32 %b) {
  %t = call i32 @llvm.fshl.i32(i32 %b, i32 %b, i32 5)
  %r = xor i32 %t, %a
  ret i32 %r
}

; CHECK-LABEL: cleared:
; CHECK: bic w0, w1, w0
define i32 @cleared(i32 %a, i32 %b) {
  %n = xor i32 %a, -1
  %r = and i32 %n, %b
  ret i32 %r
}

; CHECK-LABEL: repeating_mask:
; CHECK: eor x0, x0, #0xff00ff00ff00ff
define i64 @repeating_mask(i64 %a) {
  %r = xor i64 %a, u0x00ff00ff00ff00ff
  ret i64 %r
}

; EXPECT: long_addend(6) == -1193040
; CHECK-LABEL: long_addend:
; CHECK: #291, lsl #12
; CHECK-NEXT: sub w0, {{[wx][0-9]+}}, #1110
define i32 @long_addend(i32 %a) {
  %r = add i32 %a, -1193046
  ret i32 %r
}

; CHECK-LABEL: among_ones:
; CHECK: mov x0, #-43400
; CHECK-NEXT: movk x0, #4660, lsl #32
; CHECK-NEXT: ret
define i64 @among_ones() {
  ret i64 u0xffff1234ffff5678
}

; CHECK-LABEL: nearly_a_mask:
; CHECK: mov x0, #0x5555555555555555
; CHECK-NEXT: movk x0, #4660, lsl #16
; CHECK-NEXT: ret
define i64 @nearly_a_mask() {
  ret i64 u0x5555555512345555
}

; CHECK-LABEL: difference_and_order:
; CHECK: subs
; CHECK-NOT: cmp
; CHECK: csel
define i32 @difference_and_order(i32 %a, i32 %b) {
  %d = sub i32 %a, %b
  %less = icmp slt i32 %a, %b
  %r = select i1 %less, i32 0, i32 %d
  ret i32 %r
}
