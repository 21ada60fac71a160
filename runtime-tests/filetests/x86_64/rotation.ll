; A loop with its test at the top is entered by a jump, so that each round takes one branch.

; CHECK-LABEL: many_rounds:
; CHECK: jmp
; CHECK: .p2align
; CHECK: movq $1,
; CHECK: cmp
; CHECK-NOT: jmp
; CHECK: retq
define void @many_rounds(ptr %p) {
  br label %test
test:
  %state = load volatile i64, ptr %p
  %is_done = icmp eq i64 %state, 9
  br i1 %is_done, label %done, label %body
body:
  store volatile i64 1, ptr %p
  br label %test
done:
  ret void
}

; CHECK-LABEL: hardly_a_round:
; CHECK-NOT: jmp
; CHECK: cmp
; CHECK: movq $1,
; CHECK-NEXT: jmp
define void @hardly_a_round(ptr %p) {
  br label %test
test:
  %state = load volatile i64, ptr %p
  %is_done = icmp eq i64 %state, 9
  br i1 %is_done, label %done, label %body, !prof !0
body:
  store volatile i64 1, ptr %p
  br label %test
done:
  ret void
}

!0 = !{!"branch_weights", i32 9, i32 1}
