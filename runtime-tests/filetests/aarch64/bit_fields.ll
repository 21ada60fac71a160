; Shifts, masks and extensions in a row are one move of a field.
; FLAGS: -march=aarch64

; CHECK-LABEL: extract:
; CHECK: ubfx w0, w0, #7, #8
define i32 @extract(i32 %a) {
  %s = lshr i32 %a, 7
  %r = and i32 %s, 255
  ret i32 %r
}

; EXPECT: extract_signed(0x1fffe00000) == -2
; CHECK-LABEL: extract_signed:
; CHECK: sbfx x0, x0, #20, #16
define i64 @extract_signed(i64 %a) {
  %s = lshr i64 %a, 20
  %t = trunc i64 %s to i16
  %r = sext i16 %t to i64
  ret i64 %r
}

; The sign bit is one of the zeros that were shifted in.
; EXPECT: past_the_top(-1) == 255
; CHECK-LABEL: past_the_top:
; CHECK: lsr x0, x0, #56
; CHECK-NEXT: ret
define i64 @past_the_top(i64 %a) {
  %s = lshr i64 %a, 56
  %t = trunc i64 %s to i16
  %r = sext i16 %t to i64
  ret i64 %r
}

; CHECK-LABEL: place_signed:
; CHECK: sbfiz x0, x0, #6, #32
define i64 @place_signed(i32 %a) {
  %w = sext i32 %a to i64
  %r = shl i64 %w, 6
  ret i64 %r
}

; EXPECT: narrow_shift(-16) == -2
; CHECK-LABEL: narrow_shift:
; CHECK: sbfx w0, w0, #3, #5
define i8 @narrow_shift(i8 %a) {
  %r = ashr i8 %a, 3
  ret i8 %r
}

; EXPECT: insert(-1, 0x712) == -3793
; CHECK-LABEL: insert:
; CHECK: bfi w0, w1, #4, #8
define i32 @insert(i32 %a, i32 %b) {
  %k = and i32 %a, -4081
  %s = shl i32 %b, 4
  %f = and i32 %s, 4080
  %r = or i32 %k, %f
  ret i32 %r
}

; EXPECT: overlapping(-1, 0) == -2033
; CHECK-LABEL: overlapping:
; CHECK-NOT: {{\bbfi }}
; CHECK: orr
define i32 @overlapping(i32 %a, i32 %b) {
  %k = and i32 %a, -2033
  %s = shl i32 %b, 4
  %f = and i32 %s, 4080
  %r = or i32 %k, %f
  ret i32 %r
}
