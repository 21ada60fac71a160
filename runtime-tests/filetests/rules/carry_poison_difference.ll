; The borrow passes through if `a == b`. Once it is computed from `a - b`, that must not be poison where it overflows.
; EXPECT: passes(-9223372036854775808, 1, 1) == 0
; EXPECT: passes(7, 7, 1) == 1
; RUN: --emit=combined
; CHECK-NOT: nsw
; CHECK: {{usub.with.overflow|sub.borrow}}
define i64 @passes(i64 %a, i64 %b, i64 %number) {
  %borrow = icmp ne i64 %number, 0
  %wide_borrow = zext i1 %borrow to i64
  %difference = sub nsw i64 %a, %b
  %limb = sub i64 %difference, %wide_borrow
  store i64 %limb, ptr @limb
  %same = icmp eq i64 %a, %b
  %passes = and i1 %same, %borrow
  %result = zext i1 %passes to i64
  ret i64 %result
}

@limb = global i64 0
