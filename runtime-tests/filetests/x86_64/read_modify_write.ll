; A load, an operation and a store to the same place are one instruction.

; CHECK-LABEL: add_register:
; CHECK: addq %rsi, (%rdi)
; CHECK-NEXT: retq
define void @add_register(ptr %p, i64 %x) {
  %old = load i64, ptr %p
  %new = add i64 %x, %old
  store i64 %new, ptr %p
  ret void
}

; CHECK-LABEL: set_bit_in_field:
; CHECK: orb $4, 3(%rdi)
; CHECK-NEXT: retq
define void @set_bit_in_field(ptr %p) {
  %field = getelementptr i8, ptr %p, i64 3
  %old = load i8, ptr %field
  %new = or i8 %old, 4
  store i8 %new, ptr %field
  ret void
}

; CHECK-LABEL: subtract_the_other_way:
; CHECK: subl (%rdi), %esi
; CHECK-NEXT: movl %esi, (%rdi)
define void @subtract_the_other_way(ptr %p, i32 %x) {
  %old = load i32, ptr %p
  %new = sub i32 %x, %old
  store i32 %new, ptr %p
  ret void
}

; CHECK-LABEL: result_is_needed:
; CHECK: movl {{%\w+}}, (%rdi)
define i32 @result_is_needed(ptr %p, i32 %x) {
  %old = load i32, ptr %p
  %new = xor i32 %old, %x
  store i32 %new, ptr %p
  ret i32 %new
}

; CHECK-LABEL: store_between:
; CHECK: movl (%rdi),
; CHECK: movl {{%\w+}}, (%rdi)
define void @store_between(ptr %p, ptr %q, i32 %x) {
  %old = load i32, ptr %p
  store i32 0, ptr %q
  %new = add i32 %old, %x
  store i32 %new, ptr %p
  ret void
}
