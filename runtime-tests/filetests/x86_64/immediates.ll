; A constant is part of its user if it fits a sign-extended 32-bit immediate, and else takes the shortest move.

; CHECK-LABEL: lowest_that_fits:
; CHECK: xorq $-2147483648,
define i64 @lowest_that_fits(i64 %x) {
  %result = xor i64 %x, -2147483648
  ret i64 %result
}

; CHECK-LABEL: one_too_high:
; CHECK-NOT: xorq $
; CHECK: movl ${{-?}}2147483648,
; CHECK: xorq %
define i64 @one_too_high(i64 %x) {
  %result = xor i64 %x, 2147483648
  ret i64 %result
}

; The upper half is cleared by any 32-bit instruction.
; CHECK-LABEL: mask_of_32_bits:
; CHECK: andl $-16,
define i64 @mask_of_32_bits(i64 %x) {
  %result = and i64 %x, 4294967280
  ret i64 %result
}

; CHECK-LABEL: stores:
; CHECK: movq $-1, (%rdi)
; CHECK-NEXT: movl $1065353216, (%rsi)
; CHECK-NEXT: movabsq $4294967296,
; CHECK-NEXT: movq {{%\w+}}, (%rdx)
define void @stores(ptr %p, ptr %q, ptr %r) {
  store i64 -1, ptr %p
  store float 1.0, ptr %q
  store i64 4294967296, ptr %r
  ret void
}

; CHECK-LABEL: zero:
; CHECK: xorl %eax, %eax
define i64 @zero() {
  ret i64 0
}
