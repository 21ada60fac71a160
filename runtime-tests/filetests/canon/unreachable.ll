; An unreachable block may use its own results, and goes before any pass could follow such a cycle.

; EXPECT: f(5) == 6

; RUN: --emit=ir
; CHECK-LABEL: @f(
; CHECK-NOT: {{trunc|br |phi}}
; CHECK: %next = add i64 %a, 1
; CHECK-NEXT: ret i64 %next
define i64 @f(i64 %a) {
entry:
  br label %exit
dead:
  %self = xor i32 %self, %low
  %wide = zext i32 %self to i64
  %low = trunc i64 %wide to i32
  br i1 undef, label %dead, label %exit
exit:
  %either = phi i64 [ %a, %entry ], [ %wide, %dead ]
  %next = add i64 %either, 1
  ret i64 %next
}

; RUN: --emit=ir -O0
; CHECK: dead:
