; A call that is marked `tail` is a jump if the callee leaves just what our caller expects.

declare i32 @next(i32)
declare i8 @byte()
declare void @seven(i64, i64, i64, i64, i64, i64, i64)

; CHECK-LABEL: direct:
; CHECK: jmp next@PLT
define i32 @direct(i32 %x) {
  %result = tail call i32 @next(i32 %x)
  ret i32 %result
}

; CHECK-LABEL: indirect:
; CHECK: jmpq *%r11
define void @indirect(ptr %callee) {
  tail call void %callee()
  ret void
}

; CHECK-LABEL: through_a_shared_return:
; CHECK: jmp next@PLT
define i32 @through_a_shared_return(i1 %goes_on, i32 %x) {
entry:
  br i1 %goes_on, label %more, label %done
more:
  %called = tail call i32 @next(i32 %x)
  br label %done
done:
  %result = phi i32 [ %called, %more ], [ 0, %entry ]
  ret i32 %result
}

; CHECK-LABEL: not_marked:
; CHECK: callq next@PLT
define i32 @not_marked(i32 %x) {
  %result = call i32 @next(i32 %x)
  ret i32 %result
}

; CHECK-LABEL: result_needs_extending:
; CHECK: callq byte@PLT
; CHECK: movsbl
define signext i8 @result_needs_extending() {
  %result = tail call i8 @byte()
  ret i8 %result
}

; CHECK-LABEL: no_room_for_stack_arguments:
; CHECK: callq seven@PLT
define void @no_room_for_stack_arguments(i64 %x) {
  tail call void @seven(i64 %x, i64 %x, i64 %x, i64 %x, i64 %x, i64 %x, i64 %x)
  ret void
}
