; Both arms run where the branch would be mispredicted too often.

@vectors = global [2 x <4 x i32>] [<4 x i32> <i32 1, i32 2, i32 3, i32 5>, <4 x i32> <i32 7, i32 9, i32 20, i32 4>]

; Each vector's last lane tosses a coin.
; EXPECT: lanes(2) == 29
define i32 @lanes(i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %join ]
  %at = getelementptr <4 x i32>, ptr @vectors, i64 %i
  %v = load <4 x i32>, ptr %at
  %last = extractelement <4 x i32> %v, i64 3
  %bit = and i32 %last, 1
  %is.even = icmp eq i32 %bit, 0
  br i1 %is.even, label %even, label %odd
odd:
  %third = shufflevector <4 x i32> %v, <4 x i32> poison, <4 x i32> <i32 poison, i32 2, i32 poison, i32 poison>
  %sum = add <4 x i32> %v, %third
  %x = shufflevector <4 x i32> %v, <4 x i32> %sum, <4 x i32> <i32 5, i32 1, i32 2, i32 3>
  br label %join
even:
  %second = shufflevector <4 x i32> %v, <4 x i32> poison, <4 x i32> <i32 1, i32 poison, i32 poison, i32 poison>
  %mix = xor <4 x i32> %v, %second
  %y = shufflevector <4 x i32> %v, <4 x i32> %mix, <4 x i32> <i32 0, i32 1, i32 4, i32 3>
  br label %join
join:
  %chosen = phi <4 x i32> [ %x, %odd ], [ %y, %even ]
  store <4 x i32> %chosen, ptr %at
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  %all = load <8 x i32>, ptr @vectors, align 16
  %wanted = shufflevector <8 x i32> %all, <8 x i32> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %r = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %wanted)
  ret i32 %r
}

; EXPECT: floats(1, 1.5, 2.0) == 8.0
; EXPECT: floats(0, 1.5, 2.0) == 1.5
define double @floats(i1 zeroext %c, double %a, double %b) {
entry:
  br i1 %c, label %arm, label %join, !unpredictable !{}
arm:
  %product = fmul double %a, %b
  %sum = fadd double %product, 5.0
  br label %join
join:
  %r = phi double [ %sum, %arm ], [ %a, %entry ]
  ret double %r
}

; EXPECT: nothing_is_known(1, 3) == 729
define i64 @nothing_is_known(i1 zeroext %c, i64 %a) {
entry:
  br i1 %c, label %arm, label %join
arm:
  %square = mul i64 %a, %a
  %cube = mul i64 %square, %a
  %power = mul i64 %cube, %cube
  br label %join
join:
  %r = phi i64 [ %power, %arm ], [ %a, %entry ]
  ret i64 %r
}

; EXPECT: division_may_trap(7, 0) == 7
define i32 @division_may_trap(i32 %a, i32 %b) {
entry:
  %is.zero = icmp eq i32 %b, 0
  br i1 %is.zero, label %join, label %arm, !unpredictable !{}
arm:
  %quotient = udiv i32 %a, %b
  br label %join
join:
  %r = phi i32 [ %quotient, %arm ], [ %a, %entry ]
  ret i32 %r
}

; EXPECT: load_may_trap(0) == -1
define i32 @load_may_trap(ptr %p) {
entry:
  %is.null = icmp eq ptr %p, null
  br i1 %is.null, label %join, label %arm, !unpredictable !{}
arm:
  %loaded = load i32, ptr %p
  br label %join
join:
  %r = phi i32 [ %loaded, %arm ], [ -1, %entry ]
  ret i32 %r
}

; RUN: --emit=ir
; CHECK-LABEL: @lanes(
; CHECK: br i1 %is.even

; RUN: --emit=combined
; CHECK-LABEL: @lanes(
; CHECK-NOT: br i1
; CHECK: select i1 %is.even, <4 x i32> %y, <4 x i32> %x, !unpredictable
; CHECK-LABEL: @nothing_is_known(
; CHECK: br i1 %c
; CHECK-LABEL: @division_may_trap(
; CHECK: br i1 %is.zero
; CHECK-LABEL: @load_may_trap(
; CHECK: br i1 %is.null

; RUN:
; CHECK-LABEL: lanes:
; CHECK-COUNT-1: {{j[a-z]+}} .LBB
; CHECK-LABEL: floats:
; CHECK-LABEL: nothing_is_known:
; CHECK-NOT: cmov

; RUN:
; COSTS: mispredict = 1000
; CHECK-LABEL: floats:
; CHECK-NOT: {{j[a-z]+}} .LBB
; CHECK-LABEL: nothing_is_known:
; CHECK: cmov

; RUN: --explain --emit=combined
; COSTS: unknown-miss-rate = 0.01
; CHECK: speculate declined in 'lanes'
; CHECK: br i1 %is.even

; RUN: --explain --emit=combined
; COSTS: mispredict = 1000
; CHECK: speculate taken in 'nothing_is_known'
; CHECK-LABEL: @division_may_trap(
; CHECK: br i1 %is.zero
; CHECK-LABEL: @load_may_trap(
; CHECK: br i1 %is.null
