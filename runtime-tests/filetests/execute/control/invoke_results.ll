; The results of an `invoke` exist only from its normal target on. That decides which of their uses go through memory.

declare i32 @__gcc_personality_v0(...)
declare i32 @_setjmp(ptr) returns_twice

@buffer = global [64 x i64] zeroinitializer, align 16

define i128 @wide(i64 %n) noinline {
  %x = zext i64 %n to i128
  %r = shl i128 %x, 64
  ret i128 %r
}

; EXPECT: before_setjmp(5) == 5
define i64 @before_setjmp(i64 %n) personality ptr @__gcc_personality_v0 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %returned ]
  %w = invoke i128 @wide(i64 %i) to label %returned unwind label %pad
returned:
  %again = call i32 @_setjmp(ptr @buffer)
  %high = lshr i128 %w, 64
  %word = trunc i128 %high to i64
  %next = add i64 %word, 1
  %goes.on = icmp ult i64 %next, %n
  br i1 %goes.on, label %loop, label %done
done:
  ret i64 %next
pad:
  %exception = landingpad { ptr, i32 } cleanup
  ret i64 0
}

; Once the two branches are one, `%used` seems to follow the pad too.
; EXPECT: before_indirectbr(5) == 5
; EXPECT: before_indirectbr(0) == -1
define i64 @before_indirectbr(i64 %n) personality ptr @__gcc_personality_v0 {
entry:
  %is.zero = icmp eq i64 %n, 0
  %first = select i1 %is.zero, ptr blockaddress(@before_indirectbr, %none), ptr blockaddress(@before_indirectbr, %used)
  %second = select i1 %is.zero, ptr blockaddress(@before_indirectbr, %none), ptr blockaddress(@before_indirectbr, %other)
  %w = invoke i128 @wide(i64 %n) to label %returned unwind label %pad
returned:
  indirectbr ptr %first, [ label %used, label %none ]
pad:
  %exception = landingpad { ptr, i32 } cleanup
  indirectbr ptr %second, [ label %other, label %none ]
used:
  %high = lshr i128 %w, 64
  %word = trunc i128 %high to i64
  ret i64 %word
other:
  ret i64 -2
none:
  ret i64 -1
}
