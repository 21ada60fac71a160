; Where 64-bit work costs double, `narrow` undoes the canonical forms, and takes counters back to 32 bits.

; EXPECT: masked(-1) == 96
; EXPECT: below(-1, 7) == 0
; EXPECT: counted(10) == 45
; EXPECT: unguarded(0) == 0

; RUN: --emit=combined
; COSTS: add.i64 = { latency = 2, throughput = 1, slots = 2 }
; COSTS: and.i64 = { latency = 2, throughput = 1, slots = 2 }
; COSTS: xor.i64 = { latency = 2, throughput = 1, slots = 2 }
; COSTS: icmp.i64 = { latency = 2, throughput = 1, slots = 2 }
; CHECK-LABEL: @masked(
; CHECK-NOT: {{(xor|and) i64}}
; CHECK: xor i32 {{.*}}, 23
; CHECK-NEXT: and i32 {{.*}}, 112
; CHECK-NEXT: zext i32
; CHECK-NEXT: ret
define i64 @masked(i64 %a) {
  %low = trunc i64 %a to i32
  %flipped = xor i32 %low, 23
  %kept = and i32 %flipped, 112
  %wide = zext i32 %kept to i64
  ret i64 %wide
}

; Zero-extensions are never negative, so the narrow comparison is unsigned.
; CHECK-LABEL: @below(
; CHECK: icmp ult i32 %a, %b
define i32 @below(i32 %a, i32 %b) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %is_below = icmp slt i64 %x, %y
  %answer = zext i1 %is_below to i32
  ret i32 %answer
}

; CHECK-LABEL: @counted(
; CHECK-NOT: i64
; CHECK: ret
define i32 @counted(i32 %n) {
entry:
  %is_positive = icmp sgt i32 %n, 0
  br i1 %is_positive, label %before, label %done
before:
  %end = zext nneg i32 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %before ], [ %next, %loop ]
  %sum = phi i32 [ 0, %before ], [ %more, %loop ]
  %low = trunc i64 %i to i32
  %more = add i32 %sum, %low
  %next = add nuw nsw i64 %i, 1
  %is_last = icmp eq i64 %next, %end
  br i1 %is_last, label %done, label %loop
done:
  %total = phi i32 [ 0, %entry ], [ %more, %loop ]
  ret i32 %total
}

; With `%n` zero, only the other exit ends this loop, and nothing says when.
; CHECK-LABEL: @unguarded(
; CHECK: phi i64
define i32 @unguarded(i32 %n) {
entry:
  %end = zext i32 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %stops = call i1 @stops(i64 %i)
  br i1 %stops, label %done, label %latch
latch:
  %next = add nuw nsw i64 %i, 1
  %is_last = icmp eq i64 %next, %end
  br i1 %is_last, label %done, label %loop
done:
  ret i32 0
}

; CHECK-LABEL: @stops(
define i1 @stops(i64 %i) noinline {
  %stops = icmp ugt i64 %i, 5
  ret i1 %stops
}

; RUN: -O2
; COSTS: and.i64 = { latency = 2, throughput = 1, slots = 2 }
; COSTS: xor.i64 = { latency = 2, throughput = 1, slots = 2 }
; CHECK-LABEL: masked:
; CHECK-NOT: {{xorq|andq}}
; CHECK: xorl $23
; CHECK: andl $112
; CHECK-NOT: {{xorq|andq}}
; CHECK: ret
