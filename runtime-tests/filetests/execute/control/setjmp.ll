; A value that is live only after the second return of `setjmp` must keep its place while the first path,
; which never rejoins, uses every register and many spill slots.

@buffer = internal global [200 x i8] zeroinitializer, align 16
@cell = internal global i64 1

define internal i64 @next() noinline {
  %old = load volatile i64, ptr @cell
  %new = mul i64 %old, 3
  store volatile i64 %new, ptr @cell
  ret i64 %new
}

define internal void @leave(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h, i64 %i) noinline noreturn {
  call void @longjmp(ptr @buffer, i32 5)
  unreachable
}

; STDOUT: 5 2
; STDOUT: 3 9 27 81 243 729 2187 6561
define i32 @main() {
  %counter = alloca i32
  store volatile i32 1, ptr %counter
  %a = call i64 @next()
  %b = call i64 @next()
  %c = call i64 @next()
  %d = call i64 @next()
  %e = call i64 @next()
  %f = call i64 @next()
  %g = call i64 @next()
  %h = call i64 @next()
  %code = call i32 @_setjmp(ptr @buffer) returns_twice
  %first = icmp eq i32 %code, 0
  br i1 %first, label %clobber, label %report
clobber:
  store volatile i32 2, ptr %counter
  %p = call i64 @next()
  %q = call i64 @next()
  %r = call i64 @next()
  %s = call i64 @next()
  %t = call i64 @next()
  %u = call i64 @next()
  %v = call i64 @next()
  %w = call i64 @next()
  %x = call i64 @next()
  call void @leave(i64 %p, i64 %q, i64 %r, i64 %s, i64 %t, i64 %u, i64 %v, i64 %w, i64 %x)
  unreachable
report:
  %count = load volatile i32, ptr %counter
  call i32 (ptr, ...) @printf(ptr @head, i32 %code, i32 %count)
  call i32 (ptr, ...) @printf(ptr @line, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %h)
  ret i32 0
}

@head = private constant [7 x i8] c"%d %d\0A\00"
@line = private constant [33 x i8] c"%ld %ld %ld %ld %ld %ld %ld %ld\0A\00"

declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32) noreturn
declare i32 @printf(ptr, ...)
