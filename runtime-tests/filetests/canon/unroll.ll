; A small loop with a constant count is unrolled, and an array that it indexes becomes values.

; FLAGS: -O3
; EXPECT: through_array(3) == 9
; EXPECT: leaves_early(4) == 2
; EXPECT: leaves_early(5) == -1
; EXPECT: long(1) == 499501

; RUN: --emit=ir
; CHECK-LABEL: @through_array(
; CHECK-NOT: {{alloca|br }}
define i64 @through_array(i64 %x) {
entry:
  %array = alloca [4 x i64]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %element = getelementptr i64, ptr %array, i64 %i
  %product = mul i64 %i, %x
  store i64 %product, ptr %element
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 4
  br i1 %more, label %loop, label %done
done:
  %last = getelementptr i64, ptr %array, i64 3
  %result = load i64, ptr %last
  ret i64 %result
}

; CHECK-LABEL: @leaves_early(
; CHECK-NOT: mul
define i32 @leaves_early(i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 3, %entry ], [ %next, %step ]
  %square = mul i32 %i, %i
  %found = icmp eq i32 %square, %x
  br i1 %found, label %done, label %step
step:
  %next = add i32 %i, -1
  %last = icmp eq i32 %i, 1
  br i1 %last, label %done, label %loop
done:
  %root = phi i32 [ %i, %loop ], [ -1, %step ]
  ret i32 %root
}

; CHECK-LABEL: @long(
; CHECK: phi
define i32 @long(i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ %x, %entry ], [ %more.sum, %loop ]
  %more.sum = add i32 %sum, %i
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 1000
  br i1 %more, label %loop, label %done
done:
  ret i32 %more.sum
}

; CHECK-LABEL: @synchronizes(
; CHECK-COUNT-1: call void @barrier
define void @synchronizes() convergent {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @barrier()
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
}

define weak void @barrier() convergent {
  ret void
}
