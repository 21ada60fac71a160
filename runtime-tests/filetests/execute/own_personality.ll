; A language's own routine sees a frame that has no landing pad. An exception with no handler comes back.

; NO-INTERPRETER: it does not unwind
; STDOUT: asked
; STDOUT: returned

declare i32 @_Unwind_RaiseException(ptr)
declare i32 @puts(ptr)

@exception = global [64 x i8] zeroinitializer, align 16
@asked = constant [6 x i8] c"asked\00"
@returned = constant [9 x i8] c"returned\00"

define i32 @goes_on(i32, i32, i64, ptr, ptr) {
  call i32 @puts(ptr @asked)
  ret i32 8
}

define void @without_calls() personality ptr @goes_on {
  ret void
}

define void @raise() alwaysinline personality ptr @goes_on {
  call i32 @_Unwind_RaiseException(ptr @exception)
  call i32 @puts(ptr @returned)
  ret void
}

define i32 @main() {
  call void @without_calls()
  call void @raise()
  ret i32 0
}
