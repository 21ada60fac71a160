; A tree takes over its truncate if more instructions go than come.

; EXPECT: zeros_above(-56, 7) == 28
; EXPECT: signs_above(-56, 7) == 28
; EXPECT: wraps(-1, 2) == 1
; EXPECT: far_shift(1) == 0
; EXPECT: maximum(-1, 1) == -1

; RUN: --emit=ir
; CHECK-LABEL: @byte_minus_word(
; CHECK: %word = load i32
; CHECK-NEXT: trunc i32 %word to i8
; CHECK-NEXT: %byte = load i8
; CHECK-NEXT: sub i8 %byte,
; CHECK-NEXT: store i8
define void @byte_minus_word(ptr %out, ptr %words, ptr %bytes) {
  %word = load i32, ptr %words
  %byte = load i8, ptr %bytes
  %wide = zext i8 %byte to i32
  %difference = sub i32 %wide, %word
  %low = trunc i32 %difference to i8
  store i8 %low, ptr %out
  ret void
}

; One truncate would become two.
; CHECK-LABEL: @two_words(
; CHECK: sub i32
; CHECK-NEXT: trunc
define void @two_words(ptr %out, ptr %p, ptr %q) {
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  %difference = sub i32 %a, %b
  %low = trunc i32 %difference to i8
  store i8 %low, ptr %out
  ret void
}

; CHECK-LABEL: @extension_stays(
; CHECK: sub i32
; CHECK-NEXT: trunc
define i32 @extension_stays(ptr %out, ptr %words, ptr %bytes) {
  %word = load i32, ptr %words
  %byte = load i8, ptr %bytes
  %wide = zext i8 %byte to i32
  %difference = sub i32 %wide, %word
  %low = trunc i32 %difference to i8
  store i8 %low, ptr %out
  ret i32 %wide
}

; Neither extension would go, so they do not pay for the two new truncates.
; CHECK-LABEL: @both_extensions_stay(
; CHECK-COUNT-3: add i64
; CHECK: trunc
define i32 @both_extensions_stay(i32 %a, i32 %b, i64 %x, i64 %y, ptr %p, ptr %q) {
  %wide.a = zext i32 %a to i64
  %wide.b = zext i32 %b to i64
  store i64 %wide.a, ptr %p
  store i64 %wide.b, ptr %q
  %two = add i64 %wide.a, %wide.b
  %three = add i64 %two, %x
  %four = add i64 %three, %y
  %low = trunc i64 %four to i32
  ret i32 %low
}

; With no new truncate, they may stay.
; CHECK-LABEL: @only_the_truncate_goes(
; CHECK: mul i32 %a, 7
; CHECK-NOT: trunc
define i32 @only_the_truncate_goes(i32 %a, ptr %p) {
  %wide = sext i32 %a to i64
  store i64 %wide, ptr %p
  %product = mul nsw i64 %wide, 7
  %low = trunc i64 %product to i32
  ret i32 %low
}

; An inner node with a second user is a leaf, and is not computed twice.
; CHECK-LABEL: @shared_node(
; CHECK: %sum = add i32
; CHECK-NOT: add
; CHECK: xor i8
define i8 @shared_node(i8 %a, i32 %b, ptr %out) {
  %sum = add i32 %b, 9
  store i32 %sum, ptr %out
  %wide = zext i8 %a to i32
  %mixed = xor i32 %sum, %wide
  %low = trunc i32 %mixed to i8
  ret i8 %low
}

; The truncate of a phi goes after all phis, and that of a parameter to the top.
; CHECK-LABEL: @places(
; CHECK-NEXT: entry:
; CHECK-NEXT: trunc i32 %b to i8
; CHECK: %count = phi
; CHECK-NEXT: %other = phi
; CHECK-NEXT: trunc i32 %count to i8
define void @places(i8 %a, i16 %c, i32 %b, ptr %out) {
entry:
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %other = phi ptr [ %out, %entry ], [ null, %loop ]
  %x = zext i8 %a to i32
  %y = sext i8 %a to i32
  %two = add i32 %x, %count
  %three = xor i32 %two, %b
  %four = add i32 %three, %y
  %low = trunc i32 %four to i8
  store volatile i8 %low, ptr %other
  %next = add i32 %count, 1
  br label %loop
}

; CHECK-LABEL: @wraps(
; CHECK: add i8 %a, %b
define i8 @wraps(i8 %a, i8 %b) {
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %sum = add nuw nsw i32 %x, %y
  %low = trunc i32 %sum to i8
  ret i8 %low
}

; CHECK-LABEL: @zeros_above(
; CHECK: udiv i8 %a, %b
define i8 @zeros_above(i8 %a, i8 %b) {
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %quotient = udiv i32 %x, %y
  %low = trunc i32 %quotient to i8
  ret i8 %low
}

; CHECK-LABEL: @signs_above(
; CHECK: udiv i32
define i8 @signs_above(i8 %a, i8 %b) {
  %x = sext i8 %a to i32
  %y = zext i8 %b to i32
  %quotient = udiv i32 %x, %y
  %low = trunc i32 %quotient to i8
  ret i8 %low
}

; CHECK-LABEL: @far_shift(
; CHECK: shl i32
define i8 @far_shift(i8 %a) {
  %x = zext i8 %a to i32
  %up = shl i32 %x, 8
  %low = trunc i32 %up to i8
  ret i8 %low
}

; CHECK-LABEL: @odd_width(
; CHECK: add i32
define i13 @odd_width(i13 %a) {
  %x = zext i13 %a to i32
  %next = add i32 %x, 1
  %low = trunc i32 %next to i13
  ret i13 %low
}

; CHECK-LABEL: @maximum(
; CHECK: select i1 %more, i32
define i8 @maximum(i8 %a, i8 %b) {
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %more = icmp sgt i32 %x, %y
  %most = select i1 %more, i32 %x, i32 %y
  %low = trunc i32 %most to i8
  ret i8 %low
}

; CHECK-LABEL: @lanes(
; CHECK: lshr <8 x i16> %a,
; CHECK-NEXT: ret
define <8 x i16> @lanes(<8 x i16> %a) {
  %x = zext <8 x i16> %a to <8 x i32>
  %down = lshr <8 x i32> %x, splat (i32 3)
  %low = trunc <8 x i32> %down to <8 x i16>
  ret <8 x i16> %low
}

; RUN: -O2
; CHECK-LABEL: byte_minus_word:
; CHECK: sub
; CHECK: movb
; CHECK-LABEL: two_words:
; CHECK: subl
; CHECK: movb
; CHECK-LABEL: extension_stays:
; CHECK: movzbl
; CHECK: subl
; CHECK-LABEL: both_extensions_stay:
; CHECK: movq
; CHECK-LABEL: wraps:
; CHECK-NOT: movz
; CHECK: ret
