; A counted loop that only fills or copies becomes one operation, and one that does nothing goes.

; FLAGS: -O3
; EXPECT: fill_and_read(3, 2) == -1
; EXPECT: fill_and_read(3, 3) == 0
; EXPECT: fill_and_read(0, 0) == -1
; EXPECT: fill_and_read(0, 1) == 0

; RUN: --emit=ir
; CHECK-LABEL: define void @fills(
; CHECK: @llvm.memset
; CHECK-NOT: br
define void @fills(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %element = getelementptr i32, ptr %p, i32 %i
  store i32 -1, ptr %element
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define i32 @fill_and_read(
define i32 @fill_and_read(i32 %n, i64 %i) {
  %array = alloca [4 x i32]
  store <4 x i32> zeroinitializer, ptr %array, align 4
  call void @fills(ptr %array, i32 %n)
  %element = getelementptr i32, ptr %array, i64 %i
  %result = load i32, ptr %element
  ret i32 %result
}

; CHECK-LABEL: define void @copies(
; CHECK: @llvm.memcpy
; CHECK-NOT: br
define void @copies(ptr noalias %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr i16, ptr %from, i64 %i
  %value = load i16, ptr %source
  %element = getelementptr i16, ptr %to, i64 %i
  store i16 %value, ptr %element
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define void @may_overlap(
; CHECK: store i8
define void @may_overlap(ptr %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr i8, ptr %from, i64 %i
  %value = load i8, ptr %source
  %element = getelementptr i8, ptr %to, i64 %i
  store i8 %value, ptr %element
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define void @freestanding(
; CHECK: store i8
define void @freestanding(ptr %p, i64 %n) "no-builtins" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %element = getelementptr i8, ptr %p, i64 %i
  store i8 0, ptr %element
  %next = add i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define void @may_never_end(
; CHECK: phi
define void @may_never_end(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 2
  %more = icmp ne i8 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; A counter that goes by ones needs no flag. Only its first step can wrap, as from -1 here.
; EXPECT: count_filled(2, 5) == 3
; EXPECT: count_filled(5, 2) == 1
; EXPECT: count_filled(5, 6) == 1
; EXPECT: count_filled(-1, 3) == 4
; EXPECT: count_filled(-1, 0) == 1
; CHECK-LABEL: define i64 @count_filled(
; CHECK: @llvm.memset
; CHECK-NOT: br
define i64 @count_filled(i64 %start, i64 %end) {
entry:
  %array = alloca i64
  store i64 0, ptr %array
  %base = getelementptr i8, ptr %array, i64 1
  br label %loop
loop:
  %i = phi i64 [ %start, %entry ], [ %next, %loop ]
  %element = getelementptr i8, ptr %base, i64 %i
  store i8 1, ptr %element
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %end
  br i1 %more, label %loop, label %done
done:
  %bytes = load i64, ptr %array
  %count = call i64 @llvm.ctpop.i64(i64 %bytes)
  ret i64 %count
}
