; An `i1` takes a byte in memory, which reads back as 0 or 1 whatever else its register held.

@flag = global i1 false

; EXPECT: round_trip(254) == 0
; EXPECT: round_trip(255) == 1
define i64 @round_trip(i64 %x) {
  %bit = trunc i64 %x to i1
  store volatile i1 %bit, ptr @flag
  %back = load volatile i1, ptr @flag
  %wide = zext i1 %back to i64
  ret i64 %wide
}

; EXPECT: sum_wraps(1, 1) == 0
; EXPECT: sum_wraps(0, 1) == -1
define i64 @sum_wraps(i64 %x, i64 %y) {
  %a = trunc i64 %x to i1
  %b = trunc i64 %y to i1
  %sum = add i1 %a, %b
  store volatile i1 %sum, ptr @flag
  %back = load volatile i1, ptr @flag
  %wide = sext i1 %back to i64
  ret i64 %wide
}

; As a signed number, true is -1.
; EXPECT: signed_order(1, 0) == 1
; EXPECT: signed_order(2, 3) == 0
define i64 @signed_order(i64 %x, i64 %y) {
  %a = trunc i64 %x to i1
  %b = trunc i64 %y to i1
  %less = icmp slt i1 %a, %b
  %wide = zext i1 %less to i64
  ret i64 %wide
}
