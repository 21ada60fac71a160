; A condition goes from its compare to its reader in the flags.

declare void @taken()

; CHECK-LABEL: compare_and_branch:
; CHECK-NOT: {{^set}}
; CHECK: cmpl %esi, %edi
; CHECK-NEXT: j{{(l|ge) }}
define void @compare_and_branch(i32 %a, i32 %b) {
  %is_less = icmp slt i32 %a, %b
  br i1 %is_less, label %then, label %done
then:
  call void @taken()
  br label %done
done:
  ret void
}

; CHECK-LABEL: with_zero:
; CHECK: testq %rdi, %rdi
; CHECK-NEXT: sete
define i1 @with_zero(ptr %p) {
  %is_null = icmp eq ptr %p, null
  ret i1 %is_null
}

; CHECK-LABEL: low_mask:
; CHECK: testb $12, %dil
; CHECK-NEXT: setne
define i1 @low_mask(i64 %x) {
  %bits = and i64 %x, 12
  %any = icmp ne i64 %bits, 0
  ret i1 %any
}

; CHECK-LABEL: mask_against_other_than_zero:
; CHECK: andl $12,
; CHECK-NEXT: cmp{{[lq]}} $4,
define i1 @mask_against_other_than_zero(i64 %x) {
  %bits = and i64 %x, 12
  %is_four = icmp eq i64 %bits, 4
  ret i1 %is_four
}

; CHECK-LABEL: high_bit:
; CHECK: btq $40, %rdi
; CHECK-NEXT: setb
define i1 @high_bit(i64 %x) {
  %bit = and i64 %x, 1099511627776
  %is_set = icmp ne i64 %bit, 0
  ret i1 %is_set
}

; CHECK-LABEL: variable_bit:
; CHECK: btl %esi, %edi
; CHECK-NEXT: setae
define i1 @variable_bit(i32 %x, i32 %index) {
  %mask = shl i32 1, %index
  %bit = and i32 %x, %mask
  %is_clear = icmp eq i32 %bit, 0
  ret i1 %is_clear
}

; CHECK-LABEL: two_variable_bits:
; CHECK-NOT: bt{{[lq] }}
; CHECK: testl
define i1 @two_variable_bits(i32 %x, i32 %index) {
  %mask = shl i32 3, %index
  %bits = and i32 %x, %mask
  %are_clear = icmp eq i32 %bits, 0
  ret i1 %are_clear
}

; CHECK-LABEL: one_compare_for_two_selects:
; CHECK-COUNT-1: cmpq
define { i64, i64 } @one_compare_for_two_selects(i64 %a, i64 %b, i64 %c, i64 %d) {
  %is_below = icmp ult i64 %a, %b
  %first = select i1 %is_below, i64 %c, i64 %d
  %second = select i1 %is_below, i64 %d, i64 %a
  %half = insertvalue { i64, i64 } poison, i64 %first, 0
  %both = insertvalue { i64, i64 } %half, i64 %second, 1
  ret { i64, i64 } %both
}
