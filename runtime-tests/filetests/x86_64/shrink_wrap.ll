; The prologue runs only on the paths that need a frame.

define i64 @same(i64 %x) noinline {
  %cell = alloca i64
  store volatile i64 %x, ptr %cell
  %again = load volatile i64, ptr %cell
  ret i64 %again
}

; EXPECT: returns_early(0) == 7
; EXPECT: returns_early(5) == 25
; CHECK-LABEL: returns_early:
; CHECK-NOT: %rsp
; CHECK-NOT: pushq
; CHECK: {{j[a-z]+ }}
; CHECK: pushq
define i64 @returns_early(i64 %x) {
entry:
  %is_zero = icmp eq i64 %x, 0
  br i1 %is_zero, label %done, label %work
work:
  %called = call i64 @same(i64 %x)
  %product = mul i64 %called, %x
  br label %done
done:
  %result = phi i64 [ 7, %entry ], [ %product, %work ]
  ret i64 %result
}

; EXPECT: calls_in_the_end(0) == 0
; EXPECT: calls_in_the_end(5) == 25
; CHECK-LABEL: calls_in_the_end:
; CHECK-NOT: {{j[a-z]+ }}
; CHECK: pushq
; CHECK: {{j[a-z]+ }}
define i64 @calls_in_the_end(i64 %x) {
entry:
  %is_zero = icmp eq i64 %x, 0
  br i1 %is_zero, label %done, label %work
work:
  %called = call i64 @same(i64 %x)
  br label %done
done:
  %factor = phi i64 [ 7, %entry ], [ %called, %work ]
  %again = call i64 @same(i64 %factor)
  %product = mul i64 %again, %x
  ret i64 %product
}

; The second test reads the flags of the first, so no prologue may come between them.
; EXPECT: shares_a_compare(4, 4) == 2
; EXPECT: shares_a_compare(5, 4) == 1
; CHECK-LABEL: shares_a_compare:
; CHECK-NOT: {{j[a-z]+ }}
; CHECK: {{subq|pushq}}
; CHECK: cmpq
; RUN: --disable=slack
; CHECK-LABEL: shares_a_compare:
; CHECK-NOT: {{j[a-z]+ }}
; CHECK: {{subq|pushq}}
; CHECK: cmpq
define i64 @shares_a_compare(i64 %a, i64 %b) {
  %is_less = icmp slt i64 %a, %b
  br i1 %is_less, label %done, label %work
work:
  %is_equal = icmp eq i64 %a, %b
  %bit = zext i1 %is_equal to i64
  %called = call i64 @same(i64 %bit)
  %sum = add i64 %called, 1
  ret i64 %sum
done:
  ret i64 0
}
