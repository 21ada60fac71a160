; A select becomes a branch where an arm is dear or seldom wanted.

; EXPECT: rare_division(1, 6.0, 4.0) == 1.5
; EXPECT: rare_division(2000, 6.0, 4.0) == 6.0
define double @rare_division(i32 %n, double %level, double %divisor) {
  %scaled = fdiv double %level, %divisor
  %is.rare = icmp ult i32 %n, 1024
  %r = select i1 %is.rare, double %scaled, double %level, !prof !0
  ret double %r
}

; EXPECT: dear_arm(1, 100, 6) == 2
; EXPECT: dear_arm(0, 100, 6) == 100
define i64 @dear_arm(i1 zeroext %c, i64 %a, i64 %b) {
  %odd = or i64 %b, 1
  %once = udiv i64 %a, %odd
  %twice = udiv i64 %once, %odd
  %r = select i1 %c, i64 %twice, i64 %a
  ret i64 %r
}

; The canonical form makes a select of this, at a loss.
; EXPECT: seldom_taken(5, 9) == 5
; EXPECT: seldom_taken(9, 9) == 11
define i64 @seldom_taken(i64 %a, i64 %b) {
entry:
  %same = icmp eq i64 %a, %b
  br i1 %same, label %arm, label %join, !prof !0
arm:
  %more = add i64 %a, 2
  br label %join
join:
  %r = phi i64 [ %more, %arm ], [ %a, %entry ]
  ret i64 %r
}

; EXPECT: arm_is_needed(0, 100, 6) == 114
define i64 @arm_is_needed(i1 zeroext %c, i64 %a, i64 %b) {
  %odd = or i64 %b, 1
  %quotient = udiv i64 %a, %odd
  %chosen = select i1 %c, i64 %quotient, i64 %a
  %r = add i64 %chosen, %quotient
  ret i64 %r
}

@sorted = constant [8 x i32] [i32 1, i32 3, i32 5, i32 7, i32 9, i32 11, i32 13, i32 15]

; A branch would shorten the chain through the loop, but each compare is a coin toss.
; EXPECT: search(10, 8) == 9
define i32 @search(i32 %key, i64 %count) {
entry:
  br label %loop
loop:
  %left = phi i64 [ %count, %entry ], [ %rest, %loop ]
  %base = phi ptr [ @sorted, %entry ], [ %next, %loop ]
  %half = lshr i64 %left, 1
  %middle = getelementptr i32, ptr %base, i64 %half
  %found = load i32, ptr %middle
  %is.below = icmp ult i32 %found, %key
  %step = select i1 %is.below, i64 %half, i64 0
  %next = getelementptr i32, ptr %base, i64 %step
  %rest = sub i64 %left, %half
  %goes.on = icmp ugt i64 %rest, 1
  br i1 %goes.on, label %loop, label %exit
exit:
  %r = load i32, ptr %next
  ret i32 %r
}

!0 = !{!"branch_weights", i32 1, i32 2000}

; RUN: --emit=ir
; CHECK-LABEL: @seldom_taken(
; CHECK: select i1 %same

; RUN: --emit=combined
; CHECK-LABEL: @rare_division(
; CHECK: freeze i1 %is.rare
; CHECK-NEXT: br i1 {{.*}} !prof
; CHECK: fdiv
; CHECK-LABEL: @dear_arm(
; CHECK-NOT: udiv
; CHECK: br i1
; CHECK-LABEL: @seldom_taken(
; CHECK-NOT: select
; CHECK-LABEL: @arm_is_needed(
; CHECK: select
; CHECK-LABEL: @search(
; CHECK: select

; RUN:
; CHECK-LABEL: rare_division:
; CHECK: cmpl
; CHECK-NEXT: {{j[a-z]+}} .LBB
; CHECK: divsd
; CHECK-LABEL: dear_arm:
; CHECK-NOT: cmov
; CHECK-LABEL: arm_is_needed:
; CHECK: cmov
; CHECK-LABEL: search:
; CHECK: cmov

; RUN: --explain --emit=combined
; COSTS: mispredict = 100000
; CHECK: unselect declined in 'rare_division'
; CHECK-NOT: freeze
