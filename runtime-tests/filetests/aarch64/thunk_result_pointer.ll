; A thunk that forwards `...` passes on `x8`, though its own signature has no `sret`.
; NO-INTERPRETER: the thunk is called with another signature than its own

@target = global ptr @fill

; EXPECT: through_thunk(5) == 5
define i64 @through_thunk(i64 %x) {
  %result = alloca i64
  store i64 0, ptr %result
  call void @thunk(ptr sret(i64) %result, i64 %x)
  %value = load i64, ptr %result
  ret i64 %value
}

define void @thunk(...) noinline "thunk" {
  call void @scramble(ptr sret(i64) @elsewhere)
  %callee = load volatile ptr, ptr @target
  musttail call void (...) %callee(...)
  ret void
}

@elsewhere = global i64 0

define void @scramble(ptr sret(i64) %result) noinline {
  store i64 -1, ptr %result
  ret void
}

define void @fill(ptr sret(i64) %result, i64 %x) {
  store i64 %x, ptr %result
  ret void
}
