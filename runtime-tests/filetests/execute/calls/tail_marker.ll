; `tail` allows a jump but does not demand one. It is made where it can be, and only there.

; CHECK-LABEL: swapped:
; CHECK-NOT: call
; CHECK: jmp subtract
; EXPECT: swapped(1, 10) == 9
define i64 @swapped(i64 %a, i64 %b) {
  %result = tail call i64 @subtract(i64 %b, i64 %a)
  ret i64 %result
}

define i64 @subtract(i64 %a, i64 %b) noinline {
  %difference = sub i64 %a, %b
  ret i64 %difference
}

define i64 @takes_eight(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h) noinline {
  %difference = sub i64 %g, %h
  ret i64 %difference
}

; The callee needs stack arguments, for which this function's caller left no room.
define i64 @needs_more_stack(i64 %x) noinline {
  %result = tail call i64 @takes_eight(i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 %x, i64 1)
  ret i64 %result
}

; EXPECT: keeps_its_frame(50) == 1049
define i64 @keeps_its_frame(i64 %x) {
  %slot = alloca i64
  store volatile i64 1000, ptr %slot
  %result = call i64 @needs_more_stack(i64 %x)
  %kept = load volatile i64, ptr %slot
  %sum = add i64 %result, %kept
  ret i64 %sum
}

; EXPECT: returns_something_else(4) == 4
define i64 @returns_something_else(i64 %x) {
  %ignored = tail call i64 @subtract(i64 100, i64 %x)
  ret i64 %x
}
