; Shapes that no front end is sure to write. A forced unwind lands in each cleanup, and may be dropped there.
; NO-INTERPRETER: it does not unwind
; EXPECT: wide_result(0) == 12
; EXPECT: wide_result(1) == 5
; EXPECT: result_in_memory(0) == 11
; EXPECT: result_in_memory(1) == -1
; EXPECT: result_into_phi(0, 0) == 40
; EXPECT: result_into_phi(1, 0) == 11
; EXPECT: result_into_phi(1, 1) == 60
; EXPECT: pad_heads_a_loop(3) == 4
; EXPECT: callee_preserves_nothing(7, 1) == 21
; EXPECT: through_inlined(0) == 1
; EXPECT: through_inlined(1) == 110
; EXPECT: result_past_computed_gotos(0) == 21
; EXPECT: result_past_computed_gotos(1) == -1
; EXPECT: result_past_setjmp(5) == 35
; EXPECT: own_frame_for_setjmp(2) == 2

@exception = internal global [4 x i64] zeroinitializer, align 16
@count = internal global i32 0

declare i32 @_Unwind_ForcedUnwind(ptr, ptr, ptr)
declare i32 @__gcc_personality_v0(...)

define internal i32 @go_on() {
  ret i32 0
}

define internal void @throw_if(i32 %throws) noinline {
  %wanted = icmp ne i32 %throws, 0
  br i1 %wanted, label %throw, label %done
throw:
  %status = call i32 @_Unwind_ForcedUnwind(ptr @exception, ptr @go_on, ptr null)
  unreachable
done:
  ret void
}

define internal i200 @double(i200 %x, i32 %throws) noinline {
  call void @throw_if(i32 %throws)
  %twice = shl i200 %x, 1
  ret i200 %twice
}

define i32 @wide_result(i32 %throws) personality ptr @__gcc_personality_v0 {
entry:
  %three = shl i200 3, 190
  %six = invoke i200 @double(i200 %three, i32 0) to label %again unwind label %pad
again:
  %twelve = invoke i200 @double(i200 %six, i32 %throws) to label %done unwind label %pad
pad:
  %last = phi i200 [ 0, %entry ], [ %six, %again ]
  landingpad { ptr, i32 } cleanup
  %less = sub i200 %last, 1
  br label %done
done:
  %wide = phi i200 [ %twelve, %again ], [ %less, %pad ]
  %high = lshr i200 %wide, 190
  %result = trunc i200 %high to i32
  ret i32 %result
}

define internal { [9 x i32], i1 } @many(i32 %throws) noinline {
  call void @throw_if(i32 %throws)
  ret { [9 x i32], i1 } { [9 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 11], i1 true }
}

define i32 @result_in_memory(i32 %throws) personality ptr @__gcc_personality_v0 {
  %all = invoke { [9 x i32], i1 } @many(i32 %throws) to label %done unwind label %pad
done:
  %last = extractvalue { [9 x i32], i1 } %all, 0, 8
  %flag = extractvalue { [9 x i32], i1 } %all, 1
  %result = select i1 %flag, i32 %last, i32 0
  ret i32 %result
pad:
  landingpad { ptr, i32 } cleanup
  ret i32 -1
}

define i32 @result_into_phi(i32 %tries, i32 %throws) personality ptr @__gcc_personality_v0 {
entry:
  %wanted = icmp ne i32 %tries, 0
  br i1 %wanted, label %try, label %done
try:
  %all = invoke { [9 x i32], i1 } @many(i32 %throws) to label %done unwind label %pad
pad:
  landingpad { ptr, i32 } cleanup
  ret i32 60
done:
  %merged = phi { [9 x i32], i1 } [ %all, %try ], [ zeroinitializer, %entry ]
  %last = extractvalue { [9 x i32], i1 } %merged, 0, 8
  %flag = extractvalue { [9 x i32], i1 } %merged, 1
  %result = select i1 %flag, i32 %last, i32 40
  ret i32 %result
}

define i32 @pad_heads_a_loop(i32 %retries) personality ptr @__gcc_personality_v0 {
entry:
  invoke void @throw_if(i32 1) to label %done unwind label %pad
pad:
  %landed = phi i32 [ 0, %entry ], [ %next, %pad ]
  landingpad { ptr, i32 } cleanup
  %next = add i32 %landed, 1
  %left = sub i32 %retries, %landed
  invoke void @throw_if(i32 %left) to label %done unwind label %pad
done:
  %result = phi i32 [ 0, %entry ], [ %next, %pad ]
  ret i32 %result
}

define internal preserve_nonecc i32 @reckless(i32 %a, i32 %throws) noinline {
  call void @throw_if(i32 %throws)
  ret i32 %a
}

define i32 @callee_preserves_nothing(i32 %kept, i32 %throws) personality ptr @__gcc_personality_v0 {
  %result = invoke preserve_nonecc i32 @reckless(i32 5, i32 %throws) to label %done unwind label %pad
done:
  ret i32 %result
pad:
  landingpad { ptr, i32 } cleanup
  %thrice = mul i32 %kept, 3
  ret i32 %thrice
}

define internal void @guarded(i32 %throws) alwaysinline personality ptr @__gcc_personality_v0 {
  call void @throw_if(i32 0)
  invoke void @throw_if(i32 %throws) to label %done unwind label %pad
done:
  ret void
pad:
  %caught = landingpad { ptr, i32 } cleanup
  store i32 10, ptr @count
  call void @throw_if(i32 0)
  resume { ptr, i32 } %caught
}

define internal void @without_personality(i32 %throws) noinline {
  call void @guarded(i32 %throws)
  ret void
}

define i32 @through_inlined(i32 %throws) personality ptr @__gcc_personality_v0 {
entry:
  invoke void @without_personality(i32 0) to label %again unwind label %pad
again:
  invoke void @guarded(i32 %throws) to label %done unwind label %pad
done:
  ret i32 1
pad:
  %base = phi i32 [ 200, %entry ], [ 100, %again ]
  landingpad { ptr, i32 } cleanup
  %count = load i32, ptr @count
  %result = add i32 %base, %count
  ret i32 %result
}

define internal i32 @triple(i32 %x, i32 %throws) noinline {
  call void @throw_if(i32 %throws)
  %result = mul i32 %x, 3
  ret i32 %result
}

@labels = internal global [3 x ptr] [
  ptr blockaddress(@result_past_computed_gotos, %returned),
  ptr blockaddress(@result_past_computed_gotos, %landed),
  ptr blockaddress(@result_past_computed_gotos, %neither)
]

; Once the two branches are one, the pad seems to lead to the use of the result.
define i32 @result_past_computed_gotos(i32 %throws) personality ptr @__gcc_personality_v0 {
entry:
  %entry_of_table = getelementptr ptr, ptr @labels, i32 %throws
  %label = load volatile ptr, ptr %entry_of_table
  %result = invoke i32 @triple(i32 7, i32 %throws) to label %normal unwind label %pad
normal:
  indirectbr ptr %label, [label %returned, label %neither]
pad:
  landingpad { ptr, i32 } cleanup
  indirectbr ptr %label, [label %landed, label %neither]
returned:
  ret i32 %result
landed:
  ret i32 -1
neither:
  ret i32 -2
}

@buffers = internal global [3 x [512 x i8]] zeroinitializer, align 16

declare i32 @_setjmp(ptr) returns_twice
declare void @_longjmp(ptr, i32)

define i32 @result_past_setjmp(i32 %x) personality ptr @__gcc_personality_v0 {
entry:
  %first = invoke i32 @_setjmp(ptr @buffers) to label %set unwind label %pad
set:
  %tripled = invoke i32 @triple(i32 %x, i32 %first) to label %again unwind label %pad
again:
  %second = invoke i32 @_setjmp(ptr @buffers) to label %test unwind label %pad
test:
  %is_back = icmp ne i32 %second, 0
  br i1 %is_back, label %done, label %jump
jump:
  call void @_longjmp(ptr @buffers, i32 20)
  unreachable
done:
  %both = add i32 %first, %second
  %sum = add i32 %both, %tripled
  ret i32 %sum
pad:
  landingpad { ptr, i32 } cleanup
  ret i32 -1
}

; The innermost call jumps back to the outermost, so the calls cannot become a loop in one frame.
define i32 @own_frame_for_setjmp(i32 %depth) personality ptr @__gcc_personality_v0 {
entry:
  %slot = alloca i32
  store i32 %depth, ptr %slot
  %buffer = getelementptr [512 x i8], ptr @buffers, i32 %depth
  %jumped = invoke i32 @_setjmp(ptr %buffer) to label %test unwind label %pad
test:
  %own = load i32, ptr %slot
  %is_back = icmp ne i32 %jumped, 0
  br i1 %is_back, label %done, label %descend
descend:
  %is_last = icmp eq i32 %own, 0
  br i1 %is_last, label %jump, label %recurse
jump:
  call void @_longjmp(ptr getelementptr ([512 x i8], ptr @buffers, i32 2), i32 1)
  unreachable
recurse:
  %less = sub i32 %own, 1
  %inner = call i32 @own_frame_for_setjmp(i32 %less)
  ret i32 %inner
done:
  ret i32 %own
pad:
  landingpad { ptr, i32 } cleanup
  ret i32 -1
}
