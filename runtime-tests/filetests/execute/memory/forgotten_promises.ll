; What a load promises holds only where the program runs it, and only for its own users.

; FLAGS: -O3
@cell = global float 1.0

; The guarded loads of an int never run, so nothing says that the cell holds one.
; EXPECT: hoisted_type(0, 4) == 2.0
define float @hoisted_type(i32 %is_int, i32 %n) {
  %r = call float @around_store(ptr @cell, i32 %is_int, i32 %n)
  ret float %r
}

define float @around_store(ptr %where, i32 %is_int, i32 %n) noinline {
  call void @weigh(i32 %is_int, i32 %n)
  store float 2.0, ptr %where, !tbaa !5
  call void @weigh(i32 %is_int, i32 %n)
  %r = load float, ptr @cell, !tbaa !5
  ret float %r
}

@weights = global [4 x i32] zeroinitializer

define internal void @weigh(i32 %is_int, i32 %n) alwaysinline {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %chosen = icmp ult i32 %i, %is_int
  br i1 %chosen, label %read, label %latch
read:
  %int = load i32, ptr @cell, !tbaa !4
  %at = getelementptr i32, ptr @weights, i32 %i
  store i32 %int, ptr %at, !tbaa !4
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

@byte = global i8 42

; EXPECT: range_behind_phi(1) == 21
define i8 @range_behind_phi(i32 %side) {
  %is_left = icmp ne i32 %side, 0
  br i1 %is_left, label %left, label %right
left:
  %a = load i8, ptr @byte, !range !0
  call void @ignore(i8 %a, i8 0)
  br label %join
right:
  %b = load i8, ptr @byte, !range !0
  call void @ignore(i8 %b, i8 1)
  br label %join
join:
  %ranged = load i8, ptr @byte, !range !0
  call void @ignore(i8 %ranged, i8 2)
  %plain = load i8, ptr @byte
  %half = lshr i8 %plain, 1
  ret i8 %half
}

define weak void @ignore(i8 %value, i8 %place) memory(none) {
  ret void
}

!0 = !{i8 0, i8 2}
!1 = !{!"root"}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
