; An address that would take a multiplication becomes a pointer that steps, and the index then only counts down.

; EXPECT: third_fields(3) == 18
; CHECK-LABEL: third_fields:
; CHECK: .p2align 4
; CHECK-NOT: {{imul|cmp}}
; CHECK: addq $28
; CHECK-NEXT: decq
; CHECK-NEXT: jne
@records = constant [3 x [7 x i32]] [
  [7 x i32] [i32 0, i32 0, i32 5, i32 0, i32 0, i32 0, i32 0],
  [7 x i32] [i32 0, i32 0, i32 6, i32 0, i32 0, i32 0, i32 0],
  [7 x i32] [i32 0, i32 0, i32 7, i32 0, i32 0, i32 0, i32 0]]

define i32 @third_fields(i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%total, %loop]
  %at = getelementptr [7 x i32], ptr @records, i64 %i, i64 2
  %field = load i32, ptr %at
  %total = add i32 %sum, %field
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %total
}
