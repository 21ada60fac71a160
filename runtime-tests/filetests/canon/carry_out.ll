; The bit that a sum of two zero-extensions shifts out is the overflow of the narrow sum.

; EXPECT: logical(-1, 1) == 1
; EXPECT: logical(-2, 1) == 0
; EXPECT: arithmetic(-1, -1) == 1
; EXPECT: end_around(-1, 3) == 3
; EXPECT: across_blocks(3, -1) == 3
; EXPECT: across_blocks(-1, 3) == 14
; EXPECT: bytes(-128, -128) == 1
; EXPECT: bits(1, 1) == -1
; EXPECT: whole_sum(-1, 1) == 4294967297

; RUN: --emit=ir
; CHECK-LABEL: @logical(
; CHECK: @llvm.uadd.with.overflow.i32(i32 %a, i32 %b)
; CHECK-NOT: {{lshr|add i64}}
; CHECK: zext i1 {{.*}} to i64
define i64 @logical(i32 %a, i32 %b) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %sum = add i64 %x, %y
  %carry = lshr i64 %sum, 32
  ret i64 %carry
}

; CHECK-LABEL: @arithmetic(
; CHECK: @llvm.uadd.with.overflow.i32
; CHECK-NOT: ashr
define i64 @arithmetic(i32 %a, i32 %b) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %sum = add i64 %x, %y
  %carry = ashr i64 %sum, 32
  ret i64 %carry
}

; CHECK-LABEL: @end_around(
; CHECK-NOT: i64
; CHECK: @llvm.uadd.with.overflow.i32
; CHECK-NOT: i64
; CHECK: ret
define i32 @end_around(i32 %a, i32 %b) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %sum = add i64 %x, %y
  %low = trunc i64 %sum to i32
  %high = lshr i64 %sum, 32
  %carry = trunc i64 %high to i32
  %folded = add i32 %low, %carry
  ret i32 %folded
}

; The shift is in one arm, but the other needs the sum too.
; CHECK-LABEL: @across_blocks(
; CHECK: @llvm.uadd.with.overflow.i32
; CHECK: br i1
; CHECK-NOT: i64
; CHECK: ret
define i32 @across_blocks(i32 %a, i32 %b) {
entry:
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %sum = add i64 %x, %y
  %low = trunc i64 %sum to i32
  %is_less = icmp ult i32 %a, %b
  br i1 %is_less, label %with_carry, label %without
with_carry:
  %high = lshr i64 %sum, 32
  %carry = trunc i64 %high to i32
  %folded = add i32 %low, %carry
  fence seq_cst
  br label %join
without:
  %raised = add i32 %low, 12
  br label %join
join:
  %either = phi i32 [ %folded, %with_carry ], [ %raised, %without ]
  ret i32 %either
}

; Whether the target has a flag for the type does not matter.
; CHECK-LABEL: @bytes(
; CHECK: @llvm.uadd.with.overflow.i8
define i16 @bytes(i8 %a, i8 %b) {
  %x = zext i8 %a to i16
  %y = zext i8 %b to i16
  %sum = add i16 %x, %y
  %carry = lshr i16 %sum, 8
  ret i16 %carry
}

; The carry is the sum's sign, and so the result is 0 or -1.
; CHECK-LABEL: @bits(
; CHECK: ashr i2
define i32 @bits(i1 %a, i1 %b) {
  %x = zext i1 %a to i2
  %y = zext i1 %b to i2
  %sum = add i2 %x, %y
  %sign = ashr i2 %sum, 1
  %wide = sext i2 %sign to i32
  ret i32 %wide
}

; CHECK-LABEL: @whole_sum(
; CHECK: lshr i64
define i64 @whole_sum(i32 %a, i32 %b) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %sum = add i64 %x, %y
  %carry = lshr i64 %sum, 32
  %both = add i64 %sum, %carry
  ret i64 %both
}

; CHECK-LABEL: @wider_truncate(
; CHECK: lshr i64
define i64 @wider_truncate(i32 %a, i32 %b, ptr %out) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %sum = add i64 %x, %y
  %most = trunc i64 %sum to i40
  store i40 %most, ptr %out
  %carry = lshr i64 %sum, 32
  ret i64 %carry
}

; CHECK-LABEL: @average(
; CHECK: lshr i64
define i64 @average(i32 %a, i32 %b) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %sum = add i64 %x, %y
  %half = lshr i64 %sum, 1
  ret i64 %half
}

; RUN: -O2 --disable=expand-overflow
; CHECK-LABEL: logical:
; CHECK: {{addl|cmpl}}
; CHECK-NOT: shr
; CHECK: {{setb|setc|adc}}
; CHECK-LABEL: end_around:
; CHECK: addl
; CHECK-NOT: shr
; CHECK: ret
; CHECK-LABEL: across_blocks:
; CHECK: addl
; CHECK-NOT: shr
; CHECK: ret
; CHECK-LABEL: whole_sum:
; CHECK: shrq $32
