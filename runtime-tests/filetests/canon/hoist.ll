; What is the same in each round is done once, unless that could trap or miss a write.

; RUN: -O3 --emit=ir
; CHECK-LABEL: @scales(
; CHECK: load i32, ptr %factor
; CHECK: udiv
; CHECK: phi
define void @scales(ptr noalias %out, ptr %factor, i32 %divisor, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %value = load i32, ptr %factor
  %quotient = udiv i32 %value, %divisor
  %element = getelementptr i32, ptr %out, i64 %i
  store i32 %quotient, ptr %element
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @may_overwrite(
; CHECK: phi
; CHECK: load i32, ptr %source
define void @may_overwrite(ptr %out, ptr %source, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %value = load i32, ptr %source
  %more.value = add i32 %value, 1
  %element = getelementptr i32, ptr %out, i64 %i
  store i32 %more.value, ptr %element
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @guarded(
; CHECK: phi
; CHECK: load i32, ptr %source
; CHECK: udiv
define void @guarded(ptr noalias %out, ptr %source, i32 %divisor, i64 %n, i64 %from) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %step ]
  %is.due = icmp ugt i64 %i, %from
  br i1 %is.due, label %due, label %step
due:
  %value = load i32, ptr %source
  %quotient = udiv i32 100, %divisor
  %sum = add i32 %value, %quotient
  %element = getelementptr i32, ptr %out, i64 %i
  store i32 %sum, ptr %element
  br label %step
step:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @may_exit_first(
; CHECK: @may_exit(
; CHECK: udiv
define void @may_exit_first(ptr %out, i32 %divisor) {
  br label %loop
loop:
  call void @may_exit()
  %quotient = udiv i32 100, %divisor
  store i32 %quotient, ptr %out
  br label %loop
}

; CHECK-LABEL: @accumulates(
; CHECK: load i64, ptr %total
; CHECK: phi
; CHECK-NOT: load
; CHECK: store
define void @accumulates(ptr %total, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %old = load i64, ptr %total
  %new = add i64 %old, %i
  store i64 %new, ptr %total
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare void @may_exit()
