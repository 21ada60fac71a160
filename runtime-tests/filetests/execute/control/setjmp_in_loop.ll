; After the second return a value is what it was at the call, though later rounds have defined it anew.

declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) noreturn
declare i32 @__gcc_personality_v0(...)

@buffer = global [64 x i64] zeroinitializer, align 16
@other = global [64 x i64] zeroinitializer, align 16

define void @leave_at(i64 %round, i64 %last, ptr %to) noinline {
  %is.last = icmp eq i64 %round, %last
  br i1 %is.last, label %leave, label %stay
leave:
  call void @longjmp(ptr %to, i32 1)
  unreachable
stay:
  ret void
}

; EXPECT: armed_once(3, 7) == 3
; EXPECT: armed_once(3, 3) == 3
define i64 @armed_once(i64 %armed, i64 %last) {
entry:
  br label %loop
loop:
  %round = phi i64 [ 0, %entry ], [ %next, %go ]
  %arms = icmp eq i64 %round, %armed
  br i1 %arms, label %arm, label %go
arm:
  %code = call i32 @_setjmp(ptr @buffer)
  %is.back = icmp ne i32 %code, 0
  br i1 %is.back, label %back, label %go
go:
  call void @leave_at(i64 %round, i64 %last, ptr @buffer)
  %next = add i64 %round, 1
  br label %loop
back:
  ret i64 %round
}

; Each call has its own copy of the value, an `invoke` too.
; EXPECT: armed_twice(0) == 2
; EXPECT: armed_twice(1) == 4
define i64 @armed_twice(i1 %takes.other) personality ptr @__gcc_personality_v0 {
entry:
  %to = select i1 %takes.other, ptr @other, ptr @buffer
  br label %loop
loop:
  %round = phi i64 [ 0, %entry ], [ %next, %go ]
  switch i64 %round, label %go [ i64 2, label %first  i64 4, label %second ]
first:
  %first.code = call i32 @_setjmp(ptr @buffer)
  br label %returned
second:
  %second.code = invoke i32 @_setjmp(ptr @other) to label %returned unwind label %pad
returned:
  %code = phi i32 [ %first.code, %first ], [ %second.code, %second ]
  %is.back = icmp ne i32 %code, 0
  br i1 %is.back, label %back, label %go
go:
  call void @leave_at(i64 %round, i64 9, ptr %to)
  %next = add i64 %round, 1
  br label %loop
back:
  ret i64 %round
pad:
  %landed = landingpad { ptr, i32 } cleanup
  ret i64 -1
}

@rounds = global i64 0

; Here the loop is closed by another `longjmp`.
; EXPECT: defined_after_return() == 1
define i64 @defined_after_return() {
  %outer = call i32 @_setjmp(ptr @other)
  %earlier = load volatile i64, ptr @rounds
  %round = add i64 %earlier, 1
  store volatile i64 %round, ptr @rounds
  call void @leave_at(i64 %round, i64 2, ptr @buffer)
  br label %arm
arm:
  %code = call i32 @_setjmp(ptr @buffer)
  %wide = zext i32 %code to i64
  call void @leave_at(i64 %wide, i64 0, ptr @other)
  ret i64 %round
}
