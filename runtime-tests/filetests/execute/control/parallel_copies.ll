; All the phis of a block read their inputs before any is written.

; EXPECT: rotate(1) == 321
; EXPECT: rotate(2) == 132
; EXPECT: rotate(6) == 213
define i64 @rotate(i64 %count) {
entry:
  br label %loop
loop:
  %a = phi i64 [ 100, %entry ], [ %b, %loop ]
  %b = phi i64 [ 10, %entry ], [ %c, %loop ]
  %c = phi i64 [ 1, %entry ], [ %a, %loop ]
  %left = phi i64 [ %count, %entry ], [ %fewer, %loop ]
  %fewer = sub i64 %left, 1
  %again = icmp ne i64 %fewer, 0
  br i1 %again, label %loop, label %done
done:
  %thrice = mul i64 %a, 3
  %twice = shl i64 %b, 1
  %sum = add i64 %thrice, %twice
  %all = add i64 %sum, %c
  ret i64 %all
}

; EXPECT: swap_floats(2) == 16.0
; EXPECT: swap_floats(3) == -7.875
define double @swap_floats(i64 %count) {
entry:
  br label %loop
loop:
  %a = phi double [ 1.0, %entry ], [ %b, %loop ]
  %b = phi double [ 8.0, %entry ], [ %a, %loop ]
  %p = phi x86_fp80 [ 0xK40008000000000000000, %entry ], [ %q, %loop ]
  %q = phi x86_fp80 [ 0xK4002A000000000000000, %entry ], [ %p, %loop ]
  %left = phi i64 [ %count, %entry ], [ %fewer, %loop ]
  %fewer = sub i64 %left, 1
  %again = icmp ne i64 %fewer, 0
  br i1 %again, label %loop, label %done
done:
  %ratio = fdiv double %a, %b
  %gap = fsub x86_fp80 %p, %q
  %short = fptrunc x86_fp80 %gap to double
  %sum = fadd double %ratio, %short
  ret double %sum
}

; The back edge is critical, and the exit still needs the old value.
; EXPECT: lost_copy(10) == 9
define i64 @lost_copy(i64 %limit) {
entry:
  br label %loop
loop:
  %old = phi i64 [ 1, %entry ], [ %new, %loop ]
  %new = add i64 %old, 4
  %again = icmp ult i64 %new, %limit
  br i1 %again, label %loop, label %done
done:
  ret i64 %old
}

; Zeroing a register for the phi must not disturb the flags that the branch reads.
; EXPECT: constant_on_edge(1, 2) == 100
; EXPECT: constant_on_edge(5, 2) == 3
define i64 @constant_on_edge(i64 %x, i64 %y) {
entry:
  %less = icmp slt i64 %x, %y
  br i1 %less, label %done, label %subtract
subtract:
  %difference = sub i64 %x, %y
  br label %done
done:
  %result = phi i64 [ 0, %entry ], [ %difference, %subtract ]
  %bonus = select i1 %less, i64 100, i64 0
  %sum = add i64 %result, %bonus
  ret i64 %sum
}
