; A call of the function itself at its end becomes a loop.

; FLAGS: -O3
; EXPECT: fibonacci(10) == 55
; EXPECT: divisor(84, 36) == 12
; EXPECT: subtracts(5) == 3

; RUN: --emit=ir
; CHECK-LABEL: define i32 @fibonacci(
; CHECK-COUNT-1: call i32 @fibonacci
define i32 @fibonacci(i32 %n) {
entry:
  %small = icmp slt i32 %n, 2
  br i1 %small, label %done, label %recurse
recurse:
  %one.less = add i32 %n, -1
  %a = call i32 @fibonacci(i32 %one.less)
  %two.less = add i32 %n, -2
  %b = call i32 @fibonacci(i32 %two.less)
  %sum = add nsw i32 %a, %b
  br label %done
done:
  %result = phi i32 [ %n, %entry ], [ %sum, %recurse ]
  ret i32 %result
}

; CHECK-LABEL: define i32 @divisor(
; CHECK-NOT: call
define i32 @divisor(i32 %a, i32 %b) {
  %divides = icmp eq i32 %b, 0
  br i1 %divides, label %done, label %recurse
recurse:
  %rest = urem i32 %a, %b
  %result = call i32 @divisor(i32 %b, i32 %rest)
  ret i32 %result
done:
  ret i32 %a
}

; CHECK-LABEL: define i32 @subtracts(
; CHECK: call i32 @subtracts
define i32 @subtracts(i32 %n) {
  %is.zero = icmp eq i32 %n, 0
  br i1 %is.zero, label %done, label %recurse
recurse:
  %less = add i32 %n, -1
  %inner = call i32 @subtracts(i32 %less)
  %result = sub i32 %n, %inner
  ret i32 %result
done:
  ret i32 0
}
