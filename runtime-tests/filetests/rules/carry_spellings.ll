; However a carry is spelled, a chain of limbs is one `add` and some `adc`s, with no flag saved in between.

; EXPECT: compares(-1, -1, 1, 0, 5) == 6
; EXPECT: compares(-1, 7, 1, 0, 5) == 5
; CHECK-LABEL: compares:
; CHECK-NOT: set
; CHECK: addq
; CHECK-NEXT: adcq
; CHECK-NOT: set
; CHECK: adcq $0
; CHECK-NOT: set
define i64 @compares(i64 %a0, i64 %a1, i64 %b0, i64 %b1, i64 %top) {
  %s0 = add i64 %a0, %b0
  %c0 = icmp ugt i64 %b0, %s0
  %in = zext i1 %c0 to i64
  %p = add i64 %a1, %b1
  %s1 = add i64 %p, %in
  %x = icmp ult i64 %p, %a1
  %y = icmp ult i64 %s1, %p
  %u = zext i1 %x to i64
  %v = zext i1 %y to i64
  %half = add i64 %top, %u
  %r = add i64 %half, %v
  ret i64 %r
}

; This is what `__builtin_subcll` becomes.
; EXPECT: intrinsics(0, 3, 1, 3, 5) == 4
; EXPECT: intrinsics(1, 3, 1, 3, 5) == 5
; CHECK-LABEL: intrinsics:
; CHECK-NOT: set
; CHECK: cmpq
; CHECK-NEXT: sbbq
; CHECK-NOT: set
; CHECK: sbbq $0
; CHECK-NOT: set
define i64 @intrinsics(i64 %a0, i64 %a1, i64 %b0, i64 %b1, i64 %top) {
  %low = call {i64, i1} @llvm.usub.with.overflow.i64(i64 %a0, i64 %b0)
  %c0 = extractvalue {i64, i1} %low, 1
  %in = zext i1 %c0 to i64
  %first = call {i64, i1} @llvm.usub.with.overflow.i64(i64 %a1, i64 %b1)
  %p = extractvalue {i64, i1} %first, 0
  %second = call {i64, i1} @llvm.usub.with.overflow.i64(i64 %p, i64 %in)
  %x = extractvalue {i64, i1} %first, 1
  %y = extractvalue {i64, i1} %second, 1
  %c1 = or i1 %x, %y
  %out = zext i1 %c1 to i64
  %r = sub i64 %top, %out
  ret i64 %r
}

; The optimizer writes the subtraction of a constant as an addition, and the borrow as a signed top half.
; EXPECT: signed_halves(4, 9) == -1
; EXPECT: signed_halves(5, 9) == 0
; CHECK-LABEL: signed_halves:
; CHECK-NOT: set
; CHECK: cmpq $5
; CHECK-NEXT: sbbq $9
define i64 @signed_halves(i64 %a0, i64 %a1) {
  %w0 = zext i64 %a0 to i128
  %t0 = add nsw i128 %w0, -5
  %borrow = ashr i128 %t0, 64
  %w1 = zext i64 %a1 to i128
  %p = add nsw i128 %borrow, -9
  %t1 = add nsw i128 %p, %w1
  %top = lshr i128 %t1, 64
  %r = trunc i128 %top to i64
  ret i64 %r
}

; EXPECT: multiply_add(-1, -1, -1, -1) == -1
; EXPECT: multiply_add(3, 5, -16, 1) == 1
; CHECK-LABEL: multiply_add:
; CHECK: mulq
; CHECK-NOT: set
; CHECK: adcq $0
; CHECK-NOT: set
; CHECK: adcq $0
; CHECK-NOT: set
define i64 @multiply_add(i64 %a, i64 %b, i64 %c, i64 %d) {
  %wa = zext i64 %a to i128
  %wb = zext i64 %b to i128
  %wc = zext i64 %c to i128
  %wd = zext i64 %d to i128
  %addends = add nuw i128 %wc, %wd
  %product = mul nuw i128 %wa, %wb
  %sum = add nuw i128 %addends, %product
  %top = lshr i128 %sum, 64
  %r = trunc i128 %top to i64
  ret i64 %r
}

; Nothing says that the third addend is 0 or 1, so there may be two carries.
; EXPECT: no_bit(-1, -1, 2) == 2
; CHECK-LABEL: no_bit:
; CHECK: set
define i64 @no_bit(i64 %a, i64 %b, i64 %c) {
  %p = add i64 %a, %b
  %s = add i64 %p, %c
  %x = icmp ult i64 %p, %a
  %y = icmp ult i64 %s, %p
  %u = zext i1 %x to i64
  %v = zext i1 %y to i64
  %r = add i64 %u, %v
  ret i64 %r
}
