; The carry out of a widened sum is canonically an overflow. Types without a flag get their wide sum back.

; EXPECT: carry_i8(200, 56) == 1
; EXPECT: carry_i8(200, 55) == 0
define i32 @carry_i8(i8 %a, i8 %b) {
  %wide.a = zext i8 %a to i32
  %wide.b = zext i8 %b to i32
  %sum = add i32 %wide.a, %wide.b
  %r = lshr i32 %sum, 8
  ret i32 %r
}

@halves = global [2 x i16] [i16 -2, i16 7]

; EXPECT: fold_i16() == 6
define i16 @fold_i16() {
  %a = load i16, ptr @halves
  %b = load i16, ptr getelementptr (i16, ptr @halves, i64 1)
  %pair = call { i16, i1 } @llvm.uadd.with.overflow.i16(i16 %a, i16 %b)
  %sum = extractvalue { i16, i1 } %pair, 0
  %carry = extractvalue { i16, i1 } %pair, 1
  %number = zext i1 %carry to i16
  %r = add i16 %sum, %number
  ret i16 %r
}

; EXPECT: across_blocks(200, 100) == 56
; EXPECT: across_blocks(100, 200) == 45
define i8 @across_blocks(i8 %a, i8 %b) {
entry:
  %wide.a = zext i8 %a to i16
  %wide.b = zext i8 %b to i16
  %sum = add i16 %wide.a, %wide.b
  %low = trunc i16 %sum to i8
  %is.less = icmp ult i8 %a, %b
  br i1 %is.less, label %carries, label %other
carries:
  %high = lshr i16 %sum, 8
  %carry = trunc i16 %high to i8
  %folded = add i8 %low, %carry
  ret i8 %folded
other:
  %more = add i8 %low, 12
  ret i8 %more
}

; EXPECT: product_i24(4096, 2048) == 1
; EXPECT: product_i24(-4096, 2048) == 0
define i1 @product_i24(i24 %a, i24 %b) {
  %pair = call { i24, i1 } @llvm.smul.with.overflow.i24(i24 %a, i24 %b)
  %r = extractvalue { i24, i1 } %pair, 1
  ret i1 %r
}

; EXPECT: carry_i64(-1, 3) == 3
define i64 @carry_i64(i64 %a, i64 %b) {
  %pair = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %a, i64 %b)
  %sum = extractvalue { i64, i1 } %pair, 0
  %carry = extractvalue { i64, i1 } %pair, 1
  %r = select i1 %carry, i64 %b, i64 %sum
  ret i64 %r
}

; RUN: --emit=ir
; CHECK-LABEL: @across_blocks(
; CHECK: @llvm.uadd.with.overflow.i8(

; RUN: --emit=combined
; CHECK-LABEL: @carry_i8(
; CHECK: add i32
; CHECK-NEXT: lshr i32 {{.*}}, 8
; CHECK-LABEL: @fold_i16(
; CHECK: lshr i32 {{.*}}, 16
; CHECK-LABEL: @across_blocks(
; CHECK-NOT: overflow
; CHECK-LABEL: @product_i24(
; CHECK-NOT: lshr
; CHECK-LABEL: @carry_i64(
; CHECK: @llvm.uadd.with.overflow.i64(

; RUN:
; CHECK-LABEL: carry_i8:
; CHECK-NOT: {{set[a-z]+}} %
; CHECK: shrl $8
; CHECK-LABEL: fold_i16:
; CHECK-NOT: {{set[a-z]+}} %
; CHECK: shrl $16
; CHECK-LABEL: carry_i64:
; CHECK-NOT: cmp
; CHECK: cmov

; RUN: --explain --emit=combined
; COSTS: uadd.with.overflow.i64.latency = 9
; CHECK: expand-overflow taken in 'carry_i64'
; CHECK-LABEL: @carry_i64(
; CHECK: icmp ult i64
