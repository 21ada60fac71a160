; A load or a division that may trap stays under its guard, however cheap a select would be.

; EXPECT: guarded_division(10, 0) == -1
; EXPECT: guarded_division(10, 3) == 3
define i32 @guarded_division(i32 %x, i32 %y) {
entry:
  %zero = icmp eq i32 %y, 0
  br i1 %zero, label %done, label %divide
divide:
  %quotient = sdiv i32 %x, %y
  br label %done
done:
  %result = phi i32 [ -1, %entry ], [ %quotient, %divide ]
  ret i32 %result
}

@cell = global i64 42

; EXPECT: guarded_load(0) == 7
; EXPECT: guarded_load(1) == 42
define i64 @guarded_load(i64 %present) {
entry:
  %wanted = icmp ne i64 %present, 0
  %pointer = select i1 %wanted, ptr @cell, ptr null
  %null = icmp eq ptr %pointer, null
  br i1 %null, label %done, label %read
read:
  %value = load i64, ptr %pointer
  br label %done
done:
  %result = phi i64 [ 7, %entry ], [ %value, %read ]
  ret i64 %result
}

; The division is invariant, but the loop may not run at all.
; EXPECT: invariant_division(0, 0) == 0
; EXPECT: invariant_division(3, 10) == 300
define i64 @invariant_division(i64 %count, i64 %divisor) {
entry:
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %sum = phi i64 [ 0, %entry ], [ %more, %body ]
  %again = icmp ult i64 %i, %count
  br i1 %again, label %body, label %done
body:
  %quotient = udiv i64 1000, %divisor
  %more = add i64 %sum, %quotient
  %next = add i64 %i, 1
  br label %head
done:
  ret i64 %sum
}
