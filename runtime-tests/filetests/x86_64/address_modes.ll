; Pointer arithmetic becomes part of the access.

; CHECK-LABEL: base_index_offset:
; CHECK: movl 12(%rdi,%rsi,4), %eax
define i32 @base_index_offset(ptr %array, i64 %index) {
  %next = add i64 %index, 3
  %at = getelementptr i32, ptr %array, i64 %next
  %value = load i32, ptr %at
  ret i32 %value
}

; CHECK-LABEL: shift_as_scale:
; CHECK: movq (%rdi,%rsi,8), %rax
define i64 @shift_as_scale(ptr %bytes, i64 %index) {
  %offset = shl i64 %index, 3
  %at = getelementptr i8, ptr %bytes, i64 %offset
  %value = load i64, ptr %at
  ret i64 %value
}

; A stride of 24 is 3 times a scale of 8.
; CHECK-LABEL: field_of_element:
; CHECK: leaq (%rsi,%rsi,2),
; CHECK-NEXT: movq 16(%rdi,{{%\w+}},8), %rax
define i64 @field_of_element(ptr %array, i64 %index) {
  %at = getelementptr { i64, i64, i64 }, ptr %array, i64 %index, i32 2
  %value = load i64, ptr %at
  ret i64 %value
}

; The sum wraps in 32 bits, so its constant is no displacement.
; CHECK-LABEL: narrow_index:
; CHECK: addl $3,
; CHECK: movl (%rdi,{{%\w+}},4), %eax
define i32 @narrow_index(ptr %array, i32 %index) {
  %next = add i32 %index, 3
  %at = getelementptr i32, ptr %array, i32 %next
  %value = load i32, ptr %at
  ret i32 %value
}

; CHECK-LABEL: offset_beyond_32_bits:
; CHECK: $4294967296,
; CHECK-NEXT: movzbl (%rdi,{{%\w+}}), %eax
define i8 @offset_beyond_32_bits(ptr %bytes) {
  %at = getelementptr i8, ptr %bytes, i64 4294967296
  %value = load i8, ptr %at
  ret i8 %value
}
