; `lea` does a shift and two additions at once, and spares a copy.

; CHECK-LABEL: scaled_sum:
; CHECK: leaq 5(%rdi,%rsi,4), %rax
define i64 @scaled_sum(i64 %a, i64 %b) {
  %scaled = shl i64 %b, 2
  %sum = add i64 %a, %scaled
  %result = add i64 %sum, 5
  ret i64 %result
}

; CHECK-LABEL: scale_too_large:
; CHECK: shlq $4,
define i64 @scale_too_large(i64 %a, i64 %b) {
  %scaled = shl i64 %b, 4
  %sum = add i64 %a, %scaled
  ret i64 %sum
}

; CHECK-LABEL: disjoint_or:
; CHECK: leal 1(%rdi,%rdi), %eax
define i32 @disjoint_or(i32 %x) {
  %doubled = shl i32 %x, 1
  %odd = or disjoint i32 %doubled, 1
  ret i32 %odd
}

; CHECK-LABEL: overlapping_or:
; CHECK: orl $3,
define i32 @overlapping_or(i32 %x) {
  %doubled = shl i32 %x, 1
  %result = or i32 %doubled, 3
  ret i32 %result
}

; CHECK-LABEL: times_nine:
; CHECK: leaq (%rdi,%rdi,8), %rax
define i64 @times_nine(i64 %x) {
  %product = mul i64 %x, 9
  ret i64 %product
}

; CHECK-LABEL: times_1001:
; CHECK: imulq $1001, %rdi, %rax
define i64 @times_1001(i64 %x) {
  %product = mul i64 %x, 1001
  ret i64 %product
}

; CHECK-LABEL: operand_lives_on:
; CHECK: leaq 7(%rdi),
define i64 @operand_lives_on(i64 %x, ptr %p) {
  %sum = add i64 %x, 7
  store i64 %sum, ptr %p
  ret i64 %x
}
