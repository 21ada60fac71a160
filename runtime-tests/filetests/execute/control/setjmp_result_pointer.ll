; The hidden pointer to a large result is needed after the second return of `setjmp`, though no instruction names it.
; It is spilled before the call, and the path to `longjmp` has every reason to reuse its spill slot.

@buffer = internal global [200 x i8] zeroinitializer, align 16
@cell = internal global i64 1

declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) noreturn

define void @nothing() noinline {
  ret void
}

define [4 x i64] @four() noinline {
  %a0 = load volatile i64, ptr @cell
  %a1 = load volatile i64, ptr @cell
  %a2 = load volatile i64, ptr @cell
  %a3 = load volatile i64, ptr @cell
  %a4 = load volatile i64, ptr @cell
  %a5 = load volatile i64, ptr @cell
  %a6 = load volatile i64, ptr @cell
  %a7 = load volatile i64, ptr @cell
  call void @nothing()
  store volatile i64 %a0, ptr @cell
  store volatile i64 %a1, ptr @cell
  store volatile i64 %a2, ptr @cell
  store volatile i64 %a3, ptr @cell
  store volatile i64 %a4, ptr @cell
  store volatile i64 %a5, ptr @cell
  store volatile i64 %a6, ptr @cell
  store volatile i64 %a7, ptr @cell
  %status = call i32 @_setjmp(ptr @buffer)
  %is_back = icmp ne i32 %status, 0
  br i1 %is_back, label %done, label %jump
done:
  ret [4 x i64] [i64 1, i64 2, i64 3, i64 4]
jump:
  %b0 = load volatile i64, ptr @cell
  %b1 = load volatile i64, ptr @cell
  %b2 = load volatile i64, ptr @cell
  %b3 = load volatile i64, ptr @cell
  %b4 = load volatile i64, ptr @cell
  %b5 = load volatile i64, ptr @cell
  %b6 = load volatile i64, ptr @cell
  %b7 = load volatile i64, ptr @cell
  call void @nothing()
  store volatile i64 %b0, ptr @cell
  store volatile i64 %b1, ptr @cell
  store volatile i64 %b2, ptr @cell
  store volatile i64 %b3, ptr @cell
  store volatile i64 %b4, ptr @cell
  store volatile i64 %b5, ptr @cell
  store volatile i64 %b6, ptr @cell
  store volatile i64 %b7, ptr @cell
  call void @longjmp(ptr @buffer, i32 1)
  unreachable
}

; EXPECT: last() == 4
define i64 @last() {
  %all = call [4 x i64] @four()
  %last = extractvalue [4 x i64] %all, 3
  ret i64 %last
}
