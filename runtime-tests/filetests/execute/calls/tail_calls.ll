; Ten million calls deep: these finish only if tail calls reuse the frame.
; NO-INTERPRETER: it would take too long

; EXPECT: is_even(10000001) == 0
define i32 @is_even(i64 %n) noinline {
  %zero = icmp eq i64 %n, 0
  br i1 %zero, label %yes, label %more
yes:
  ret i32 1
more:
  %fewer = sub i64 %n, 1
  %result = musttail call i32 @is_odd(i64 %fewer)
  ret i32 %result
}

@next = global ptr @is_even

define i32 @is_odd(i64 %n) noinline {
  %zero = icmp eq i64 %n, 0
  br i1 %zero, label %no, label %more
no:
  ret i32 0
more:
  %fewer = sub i64 %n, 1
  %callee = load volatile ptr, ptr @next
  %result = musttail call i32 %callee(i64 %fewer)
  ret i32 %result
}

; The arguments rotate through registers and stack slots, which the call both reads and overwrites.
; EXPECT: rotate(10000003, 1, 2, 3, 4, 5, 6, 7) == 756
define i64 @rotate(i64 %n, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g) noinline {
  %zero = icmp eq i64 %n, 0
  br i1 %zero, label %done, label %more
done:
  %hundreds = mul i64 %a, 100
  %tens = mul i64 %f, 10
  %sum = add i64 %hundreds, %tens
  %all = add i64 %sum, %g
  ret i64 %all
more:
  %fewer = sub i64 %n, 1
  %result = musttail call i64 @rotate(i64 %fewer, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %a)
  ret i64 %result
}
