; NO-INTERPRETER: it has no registers to restore

@buffer = global [5 x ptr] zeroinitializer
@rounds = global i64 0

; It overwrites the registers that calls preserve, and never gives them back.
define internal void @leave() noinline {
  call preserve_nonecc void @jump(i64 -1, i64 -1, i64 -1, i64 -1)
  unreachable
}

define preserve_nonecc void @jump(i64 %a, i64 %b, i64 %c, i64 %d) noinline {
  call void @llvm.eh.sjlj.longjmp(ptr @buffer)
  unreachable
}

define i64 @comes_back(i64 %step) noinline {
  %frame = call ptr @llvm.frameaddress(i32 0)
  store ptr %frame, ptr @buffer
  %stack = call ptr @llvm.stacksave()
  store ptr %stack, ptr getelementptr (ptr, ptr @buffer, i64 2)
  %again = call i32 @llvm.eh.sjlj.setjmp(ptr @buffer)
  %wide = zext i32 %again to i64
  %gain = mul i64 %wide, %step
  %before = load volatile i64, ptr @rounds
  %after = add i64 %before, %gain
  store volatile i64 %after, ptr @rounds
  %is_done = icmp ugt i64 %after, 10
  br i1 %is_done, label %end, label %more
more:
  call void @leave()
  unreachable
end:
  ret i64 %after
}

; EXPECT: keeps_its_values(4, 100, 1000) == 1116
define i64 @keeps_its_values(i64 %a, i64 %b, i64 %c) {
  %rounds = call i64 @comes_back(i64 %a)
  %one = add i64 %rounds, %a
  %two = xor i64 %one, %b
  %three = add i64 %two, %c
  ret i64 %three
}

declare ptr @llvm.frameaddress(i32)
declare ptr @llvm.stacksave()
declare i32 @llvm.eh.sjlj.setjmp(ptr)
declare void @llvm.eh.sjlj.longjmp(ptr)
