; FLAGS: -march=x86_64

; CHECK-LABEL: forced_after_setjmp:
; CHECK: jmp fill
define void @forced_after_setjmp(ptr sret([4 x i64]) %result, ptr %buffer) {
  call i32 @setjmp(ptr %buffer)
  musttail call void @fill(ptr sret([4 x i64]) %result, ptr %buffer)
  ret void
}

; A call, unlike a function, may have both `sret` and a result.
; CHECK-LABEL: takes_pointer_back:
; CHECK: callq *
define ptr @takes_pointer_back(ptr %callee, ptr %memory) {
  %same = call ptr %callee(ptr sret(i64) %memory)
  ret ptr %same
}

declare i32 @setjmp(ptr) returns_twice
declare void @fill(ptr sret([4 x i64]), ptr)
