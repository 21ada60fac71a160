; A stack object that is only loaded and stored becomes SSA values. That alone starts the heavy passes at -O2.

; EXPECT: sum_odd(10) == 25
; EXPECT: swaps(5) == 21
; EXPECT: two_entries(0, 5) == 8
; EXPECT: two_entries(1, 5) == 7

; RUN: --emit=ir
; CHECK-LABEL: @sum_odd(
; CHECK-NOT: alloca
; CHECK: phi i32
define i32 @sum_odd(i32 %n) {
  %i = alloca i32
  %sum = alloca i32
  store i32 0, ptr %i
  store i32 0, ptr %sum
  br label %test
test:
  %now = load i32, ptr %i
  %more = icmp slt i32 %now, %n
  br i1 %more, label %body, label %done
body:
  %odd = trunc i32 %now to i1
  br i1 %odd, label %add, label %step
add:
  %old = load i32, ptr %sum
  %new = add i32 %old, %now
  store i32 %new, ptr %sum
  br label %step
step:
  %next = add i32 %now, 1
  store i32 %next, ptr %i
  br label %test
done:
  %result = load i32, ptr %sum
  ret i32 %result
}

; Each variable is stored what the other held.
; CHECK-LABEL: @swaps(
; CHECK-NOT: alloca
define i32 @swaps(i32 %n) {
entry:
  %a = alloca i32
  %b = alloca i32
  store i32 1, ptr %a
  store i32 2, ptr %b
  br label %loop
loop:
  %left = phi i32 [ %n, %entry ], [ %fewer, %loop ]
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  store i32 %y, ptr %a
  store i32 %x, ptr %b
  %fewer = sub i32 %left, 1
  %more = icmp ne i32 %fewer, 0
  br i1 %more, label %loop, label %done
done:
  %high = load i32, ptr %a
  %low = load i32, ptr %b
  %tens = mul i32 %high, 10
  %both = add i32 %tens, %low
  ret i32 %both
}

; CHECK-LABEL: @two_entries(
; CHECK-NOT: alloca
define i32 @two_entries(i1 %c, i32 %limit) {
  %v = alloca i32
  store i32 1, ptr %v
  br i1 %c, label %increment, label %double
increment:
  %x = load i32, ptr %v
  %y = add i32 %x, 1
  store i32 %y, ptr %v
  br label %double
double:
  %z = load i32, ptr %v
  %w = add i32 %z, 2
  store i32 %w, ptr %v
  %more = icmp sle i32 %w, %limit
  br i1 %more, label %increment, label %done
done:
  %last = load i32, ptr %v
  %bonus = select i1 %c, i32 0, i32 2
  %result = add i32 %last, %bonus
  ret i32 %result
}

; CHECK-LABEL: @volatile(
; CHECK: alloca
; CHECK: load volatile
define i32 @volatile(i32 %x) {
  %v = alloca i32
  store i32 %x, ptr %v
  %y = load volatile i32, ptr %v
  ret i32 %y
}

; CHECK-LABEL: @not_optimized(
; CHECK: alloca
define i32 @not_optimized(i32 %x) noinline optnone {
  %v = alloca i32
  store i32 %x, ptr %v
  %y = load i32, ptr %v
  ret i32 %y
}
