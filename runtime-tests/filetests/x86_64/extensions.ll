; An extension is free if the instruction before it has done the work.

; CHECK-LABEL: after_32_bit_arithmetic:
; CHECK: xorl %esi, %edi
; CHECK-NEXT: movq %rdi, (%rdx)
define void @after_32_bit_arithmetic(i32 %a, i32 %b, ptr %p) {
  %narrow = xor i32 %a, %b
  %wide = zext i32 %narrow to i64
  store i64 %wide, ptr %p
  ret void
}

; The caller may have left anything in the upper half.
; CHECK-LABEL: of_an_argument:
; CHECK: movl %edi, %eax
define i64 @of_an_argument(i32 %x) {
  %wide = zext i32 %x to i64
  ret i64 %wide
}

; Bytes are added in 32 bits, so the sum may have a ninth.
; CHECK-LABEL: after_8_bit_arithmetic:
; CHECK: movzbl
define i32 @after_8_bit_arithmetic(i8 %a, i8 %b) {
  %narrow = add i8 %a, %b
  %wide = zext i8 %narrow to i32
  ret i32 %wide
}

; CHECK-LABEL: in_the_load:
; CHECK: movswq (%rdi), %rax
; CHECK-NEXT: movw $0, (%rsi)
; CHECK-NEXT: retq
define i64 @in_the_load(ptr %p, ptr %q) {
  %narrow = load volatile i16, ptr %p
  store i16 0, ptr %q
  %wide = sext i16 %narrow to i64
  ret i64 %wide
}

; CHECK-LABEL: through_a_phi:
; CHECK-NOT: movzbl %
define i64 @through_a_phi(i1 zeroext %which, ptr %p, ptr %q) {
  br i1 %which, label %left, label %right
left:
  %a = load volatile i8, ptr %p
  br label %join
right:
  %b = load volatile i8, ptr %q
  br label %join
join:
  %narrow = phi i8 [ %a, %left ], [ %b, %right ]
  %wide = zext i8 %narrow to i64
  ret i64 %wide
}

; CHECK-LABEL: shift_amount:
; CHECK-NOT: {{and|movzb}}
; CHECK: shlq %cl,
define i64 @shift_amount(i64 %x, i8 %amount) {
  %masked = and i8 %amount, 63
  %wide = zext i8 %masked to i64
  %result = shl i64 %x, %wide
  ret i64 %result
}

; CHECK-LABEL: shift_amount_with_a_narrower_mask:
; CHECK: andl $31,
define i64 @shift_amount_with_a_narrower_mask(i64 %x, i64 %amount) {
  %masked = and i64 %amount, 31
  %result = shl i64 %x, %masked
  ret i64 %result
}

; EXPECT: shifts_extend(0x1234567880000001) == -2147483647
; CHECK-LABEL: shifts_extend:
; CHECK: movslq %edi, %rax
; CHECK-NEXT: retq
define i64 @shifts_extend(i64 %x) {
  %high = shl i64 %x, 32
  %extended = ashr i64 %high, 32
  ret i64 %extended
}

; EXPECT: shifts_differ(0x1234567880000001) == -4294967294
; CHECK-LABEL: shifts_differ:
; CHECK: sarq $31
define i64 @shifts_differ(i64 %x) {
  %high = shl i64 %x, 32
  %doubled = ashr i64 %high, 31
  ret i64 %doubled
}
