; Cheap arms that are safe to run either way become selects.

; EXPECT: pick_from(0) == 40
; EXPECT: pick_from(1) == 30
; EXPECT: pick_from(2) == 20
; EXPECT: far_lane(1000000000) == 0
; EXPECT: far_lane(2) == 7
; EXPECT: poison_arm(5, 64) == 0
; EXPECT: division(7, 0) == 0
; EXPECT: nested(9) == 10
; EXPECT: nested(200) == 100

; RUN: --emit=ir
; CHECK-LABEL: @pick(
; CHECK-NOT: {{br |phi}}
; CHECK-COUNT-3: select
; CHECK: ret
define i32 @pick(i32 %n, <4 x i32> %v) {
entry:
  %one = insertelement <4 x i32> undef, i32 %n, i32 0
  %two = insertelement <4 x i32> %one, i32 %n, i32 1
  %three = insertelement <4 x i32> %two, i32 %n, i32 2
  %four = insertelement <4 x i32> %three, i32 %n, i32 3
  %offsets = add nsw <4 x i32> %four, <i32 0, i32 -1, i32 -2, i32 -3>
  %hits = icmp eq <4 x i32> %offsets, zeroinitializer
  %mask = sext <4 x i1> %hits to <4 x i32>
  %hit0 = extractelement <4 x i32> %mask, i32 0
  %is0 = icmp ne i32 %hit0, 0
  br i1 %is0, label %take0, label %skip0
exit:
  ret i32 %after2
take0:
  %lane3 = extractelement <4 x i32> %v, i32 3
  br label %join0
skip0:
  %lane0 = extractelement <4 x i32> %v, i32 0
  br label %join0
join0:
  %after0 = phi i32 [ %lane3, %take0 ], [ %lane0, %skip0 ]
  %hit1 = extractelement <4 x i32> %mask, i32 1
  %is1 = icmp ne i32 %hit1, 0
  br i1 %is1, label %take1, label %skip1
take1:
  %lane2 = extractelement <4 x i32> %v, i32 2
  br label %join1
skip1:
  br label %join1
join1:
  %after1 = phi i32 [ %lane2, %take1 ], [ %after0, %skip1 ]
  %hit2 = extractelement <4 x i32> %mask, i32 2
  %is2 = icmp ne i32 %hit2, 0
  br i1 %is2, label %take2, label %skip2
take2:
  %lane1 = extractelement <4 x i32> %v, i32 1
  br label %join2
skip2:
  br label %join2
join2:
  %after2 = phi i32 [ %lane1, %take2 ], [ %after1, %skip2 ]
  br label %exit
}

; CHECK-LABEL: @pick_from(
define i32 @pick_from(i32 %n) {
  %picked = call i32 @pick(i32 %n, <4 x i32> <i32 10, i32 20, i32 30, i32 40>)
  ret i32 %picked
}

; CHECK-LABEL: @reinterpret(
; CHECK-NOT: br
; CHECK: select i1 %c, <2 x i64>
define <2 x i64> @reinterpret(i1 %c, <4 x i32> %v, <2 x i64> %w) {
entry:
  br i1 %c, label %then, label %join
then:
  %changed = insertelement <4 x i32> %v, i32 1, i32 0
  %pairs = bitcast <4 x i32> %changed to <2 x i64>
  br label %join
join:
  %either = phi <2 x i64> [ %pairs, %then ], [ %w, %entry ]
  ret <2 x i64> %either
}

; The index is now out of range on some runs, and must not become an address.
; CHECK-LABEL: @far_lane(
; CHECK-NOT: br
define i32 @far_lane(i64 %index) {
entry:
  %is_lane = icmp ult i64 %index, 4
  br i1 %is_lane, label %then, label %join
then:
  %changed = insertelement <4 x i32> <i32 1, i32 2, i32 3, i32 4>, i32 7, i64 %index
  %lane = extractelement <4 x i32> %changed, i64 %index
  br label %join
join:
  %either = phi i32 [ %lane, %then ], [ 0, %entry ]
  ret i32 %either
}

; CHECK-LABEL: @poison_arm(
; CHECK: select i1 %fits, i64 %up, i64 0, !prof
define i64 @poison_arm(i64 %a, i64 %amount) {
entry:
  %fits = icmp ult i64 %amount, 64
  br i1 %fits, label %then, label %join, !prof !0
then:
  %up = shl i64 %a, %amount
  br label %join
join:
  %either = phi i64 [ %up, %then ], [ 0, %entry ]
  ret i64 %either
}

; An `and` would be poison where the second test is.
; CHECK-LABEL: @both(
; CHECK: select i1 %c, i1 %is_small, i1 false
define i1 @both(i1 %c, i32 %a) {
entry:
  br i1 %c, label %then, label %join
then:
  %is_small = icmp ult i32 %a, 9
  br label %join
join:
  %either = phi i1 [ %is_small, %then ], [ false, %entry ]
  ret i1 %either
}

; CHECK-LABEL: @nested(
; CHECK-NOT: br
define i32 @nested(i32 %a) {
entry:
  %is_low = icmp slt i32 %a, 10
  br i1 %is_low, label %join, label %not_low
not_low:
  %is_high = icmp sgt i32 %a, 100
  br i1 %is_high, label %high, label %join
high:
  br label %join
join:
  %clamped = phi i32 [ 10, %entry ], [ %a, %not_low ], [ 100, %high ]
  ret i32 %clamped
}

; CHECK-LABEL: @division(
; CHECK: br i1
define i32 @division(i32 %a, i32 %b) {
entry:
  %is_safe = icmp ne i32 %b, 0
  br i1 %is_safe, label %then, label %join
then:
  %quotient = udiv i32 %a, %b
  br label %join
join:
  %either = phi i32 [ %quotient, %then ], [ 0, %entry ]
  ret i32 %either
}

; CHECK-LABEL: @load(
; CHECK: br i1
define i32 @load(i1 %c, ptr %p) {
entry:
  br i1 %c, label %then, label %join
then:
  %loaded = load i32, ptr %p
  br label %join
join:
  %either = phi i32 [ %loaded, %then ], [ 0, %entry ]
  ret i32 %either
}

; CHECK-LABEL: @convergent(
; CHECK: br i1
define i32 @convergent(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  %picked = call i32 @pick_from(i32 0) convergent nounwind memory(none)
  br label %join
join:
  %either = phi i32 [ %picked, %then ], [ 0, %entry ]
  ret i32 %either
}

; CHECK-LABEL: @long_arm(
; CHECK: br i1
define i32 @long_arm(i1 %c, i32 %a) {
entry:
  br i1 %c, label %then, label %join
then:
  %one = add i32 %a, 3
  %two = xor i32 %one, 5
  %three = sub i32 %two, %a
  br label %join
join:
  %either = phi i32 [ %three, %then ], [ 0, %entry ]
  ret i32 %either
}

!0 = !{!"branch_weights", i32 9, i32 1}

; RUN: -O2
; CHECK-LABEL: pick:
; CHECK-NOT: {{^j[a-z]+\s}}
; CHECK: ret
; CHECK-LABEL: nested:
; CHECK-NOT: {{^j[a-z]+\s}}
; CHECK: ret
; CHECK-LABEL: division:
; CHECK: {{^j[a-z]+\s}}
; CHECK: div
