; A load moves into its only user, unless memory may change on the way or the user would read too much.

; CHECK-LABEL: into_add:
; CHECK: addq (%rdi),
define i64 @into_add(ptr %p, i64 %x) {
  %value = load i64, ptr %p
  %sum = add i64 %value, %x
  ret i64 %sum
}

; CHECK-LABEL: into_float_multiply:
; CHECK: mulsd (%rdi), %xmm0
define double @into_float_multiply(ptr %p, double %x) {
  %value = load double, ptr %p
  %product = fmul double %value, %x
  ret double %product
}

; CHECK-LABEL: into_compare:
; CHECK: cmpb $7, (%rdi)
define i1 @into_compare(ptr %p) {
  %value = load i8, ptr %p
  %is_seven = icmp eq i8 %value, 7
  ret i1 %is_seven
}

; CHECK-LABEL: into_call:
; CHECK: callq *(%rdi)
define void @into_call(ptr %p) {
  %callee = load ptr, ptr %p
  call void %callee()
  ret void
}

; CHECK-LABEL: store_between:
; CHECK: movq (%rdi),
; CHECK-NEXT: movq $0, (%rsi)
; CHECK-NOT: (%rdi)
define i64 @store_between(ptr %p, ptr %q, i64 %x) {
  %value = load i64, ptr %p
  store i64 0, ptr %q
  %sum = add i64 %value, %x
  ret i64 %sum
}

; CHECK-LABEL: volatile:
; CHECK: movq (%rdi),
define i64 @volatile(ptr %p, i64 %x) {
  %value = load volatile i64, ptr %p
  %sum = add i64 %value, %x
  ret i64 %sum
}

; CHECK-LABEL: two_users:
; CHECK-COUNT-1: (%rdi)
define i64 @two_users(ptr %p, i64 %x) {
  %value = load i64, ptr %p
  %sum = add i64 %value, %x
  %product = mul i64 %sum, %value
  ret i64 %product
}

; Bytes are added in 32 bits.
; CHECK-LABEL: narrower_than_the_add:
; CHECK: movzbl (%rdi),
define i8 @narrower_than_the_add(ptr %p, i8 %x) {
  %value = load i8, ptr %p
  %sum = add i8 %value, %x
  ret i8 %sum
}

; `paddd` would fault on an address that is not a multiple of 16.
; CHECK-LABEL: unaligned_vector:
; CHECK: movups (%rdi),
define <4 x i32> @unaligned_vector(ptr %p, <4 x i32> %x) {
  %value = load <4 x i32>, ptr %p, align 4
  %sum = add <4 x i32> %x, %value
  ret <4 x i32> %sum
}
