; A tree takes over its extension if its leaves are constants or casts that merge.

; EXPECT: masked(-1) == 96
; EXPECT: masked(0x100000020) == 48
; EXPECT: wrapping(0x7ffffffff, 2) == 1
; EXPECT: signed(0x17fffffff) == -2147483648
; EXPECT: shifted_down(-1) == 16777215
; EXPECT: through_phi(1, 0x1ffffffff, 200) == 4294967295
; EXPECT: through_phi(0, 5, -56) == 200
; EXPECT: dirty_dividend(0x100000007) == 2

; RUN: --emit=ir
; CHECK-LABEL: @masked(
; CHECK-NEXT: entry:
; CHECK-NEXT: %flipped = xor i64 %a, 23
; CHECK-NEXT: and i64 %flipped, 112
; CHECK-NEXT: ret
define i64 @masked(i64 %a) {
entry:
  %low = trunc i64 %a to i32
  %flipped = xor i32 %low, 23
  %kept = and i32 %flipped, 112
  %wide = zext i32 %kept to i64
  ret i64 %wide
}

; The flags held for the low halves only.
; CHECK-LABEL: @wrapping(
; CHECK: %sum = add i64 %a, %b
; CHECK-NEXT: and i64 %sum, 4294967295
define i64 @wrapping(i64 %a, i64 %b) {
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  %sum = add nsw i32 %x, %y
  %wide = zext i32 %sum to i64
  ret i64 %wide
}

; CHECK-LABEL: @signed(
; CHECK: %next = add i64 %a, 1
; CHECK-NEXT: shl i64 %next, 32
; CHECK-NEXT: ashr i64 {{.*}}, 32
define i64 @signed(i64 %a) {
  %low = trunc i64 %a to i32
  %next = add i32 %low, 1
  %wide = sext i32 %next to i64
  ret i64 %wide
}

; The one mask goes before the shift, which would else bring in the upper half.
; CHECK-LABEL: @shifted_down(
; CHECK: and i64 %a, 4294967295
; CHECK-NEXT: lshr i64 {{.*}}, 8
; CHECK-NEXT: ret
define i64 @shifted_down(i64 %a) {
  %low = trunc i64 %a to i32
  %down = lshr i32 %low, 8
  %wide = zext i32 %down to i64
  ret i64 %wide
}

; CHECK-LABEL: @through_phi(
; CHECK: zext i8 %b to i64
; CHECK: phi i64 [ %a, %then ]
define i64 @through_phi(i1 %c, i64 %a, i8 %b) {
entry:
  %byte = zext i8 %b to i32
  br i1 %c, label %then, label %join
then:
  %low = trunc i64 %a to i32
  fence seq_cst
  br label %join
join:
  %either = phi i32 [ %low, %then ], [ %byte, %entry ]
  %wide = zext i32 %either to i64
  ret i64 %wide
}

; CHECK-LABEL: @lanes(
; CHECK-NOT: trunc
; CHECK: select i1 %c, <2 x i64> %a, <2 x i64> <i64 1, i64 2>
; CHECK-NOT: zext
define <2 x i64> @lanes(i1 %c, <2 x i64> %a) {
  %low = trunc <2 x i64> %a to <2 x i32>
  %either = select i1 %c, <2 x i32> %low, <2 x i32> <i32 1, i32 2>
  %wide = zext <2 x i32> %either to <2 x i64>
  ret <2 x i64> %wide
}

; CHECK-LABEL: @second_user(
; CHECK: xor i32
; CHECK: zext i32
define i64 @second_user(i64 %a, ptr %out) {
  %low = trunc i64 %a to i32
  %flipped = xor i32 %low, 23
  store i32 %flipped, ptr %out
  %wide = zext i32 %flipped to i64
  ret i64 %wide
}

; CHECK-LABEL: @plain_leaf(
; CHECK: add i32
; CHECK: zext i32
define i64 @plain_leaf(i64 %a, i32 %b) {
  %low = trunc i64 %a to i32
  %sum = add i32 %low, %b
  %wide = zext i32 %sum to i64
  ret i64 %wide
}

; CHECK-LABEL: @odd_width(
; CHECK: xor i32
; CHECK: zext i32
define i93 @odd_width(i93 %a) {
  %low = trunc i93 %a to i32
  %flipped = xor i32 %low, 23
  %wide = zext i32 %flipped to i93
  ret i93 %wide
}

; CHECK-LABEL: @variable_shift(
; CHECK: lshr i32
; CHECK: zext i32
define i64 @variable_shift(i64 %a, i8 %b) {
  %low = trunc i64 %a to i32
  %amount = zext i8 %b to i32
  %down = lshr i32 %low, %amount
  %wide = zext i32 %down to i64
  ret i64 %wide
}

; CHECK-LABEL: @dirty_dividend(
; CHECK: udiv i32
define i64 @dirty_dividend(i64 %a) {
  %low = trunc i64 %a to i32
  %third = udiv i32 %low, 3
  %wide = zext i32 %third to i64
  ret i64 %wide
}

; CHECK-LABEL: @minimum(
; CHECK: select i1 %less, i32
define i64 @minimum(i64 %a, i64 %b) {
  %x = trunc i64 %a to i32
  %y = trunc i64 %b to i32
  %less = icmp ult i32 %x, %y
  %least = select i1 %less, i32 %x, i32 %y
  %wide = zext i32 %least to i64
  ret i64 %wide
}

; RUN: --emit=ir --disable=absorb-extension
; CHECK-LABEL: @masked(
; CHECK: xor i32

; RUN: -O2
; CHECK-LABEL: masked:
; CHECK: xor{{[lq]}} $23
; CHECK: and{{[lq]}} $112
; CHECK-NOT: movl
; CHECK: ret
; CHECK-LABEL: signed:
; CHECK-NOT: sar
; CHECK: {{movslq|cltq}}
; CHECK-LABEL: shifted_down:
; CHECK: shr{{[lq]}} $8
; CHECK-LABEL: dirty_dividend:
; CHECK-NOT: {{mulq %r..$}}
; CHECK: ret
