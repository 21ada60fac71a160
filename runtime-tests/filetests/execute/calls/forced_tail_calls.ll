; `musttail` with arguments that lie where the callee's must go.

%pair = type { i64, i64, [3 x i8] }
%large = type { [40 x i64] }

; EXPECT: swaps(7) == 2001
; EXPECT: swaps(8) == 1002
define i64 @swaps(i64 %rounds) {
  %a = alloca %pair
  %b = alloca %pair
  store i64 1, ptr %a
  store i64 2, ptr %b
  %result = call i64 @swap(ptr byval(%pair) %a, ptr byval(%pair) %b, i64 %rounds)
  ret i64 %result
}

define i64 @swap(ptr byval(%pair) %a, ptr byval(%pair) %b, i64 %rounds) noinline {
  %done = icmp eq i64 %rounds, 0
  br i1 %done, label %end, label %again
again:
  %left = sub i64 %rounds, 1
  %result = musttail call i64 @swap(ptr byval(%pair) %b, ptr byval(%pair) %a, i64 %left)
  ret i64 %result
end:
  %x = load i64, ptr %a
  %y = load i64, ptr %b
  %high = mul i64 %x, 1000
  %both = add i64 %high, %y
  ret i64 %both
}

@table = global %large zeroinitializer
@next = global ptr @last_word

; A large copy and a narrow stack argument, through a pointer and with an `sret` result.
; EXPECT: replaces(5) == 47
define i64 @replaces(i64 %word) {
  %own = alloca %large
  %out = alloca i64
  store i64 %word, ptr getelementptr (i64, ptr @table, i64 39)
  call void @replace(ptr sret(i64) %out, ptr byval(%large) %own, [8 x i64] zeroinitializer, i8 signext 41)
  %result = load i64, ptr %out
  ret i64 %result
}

define void @replace(ptr sret(i64) %out, ptr byval(%large) %own, [8 x i64] %filler, i8 signext %small) noinline {
  %callee = load volatile ptr, ptr @next
  %more = add i8 %small, 1
  musttail call void %callee(ptr sret(i64) %out, ptr byval(%large) @table, [8 x i64] %filler, i8 signext %more)
  ret void
}

define void @last_word(ptr sret(i64) %out, ptr byval(%large) %words, [8 x i64] %filler, i8 signext %small) {
  %at = getelementptr i64, ptr %words, i64 39
  %word = load i64, ptr %at
  %wide = sext i8 %small to i64
  %sum = add i64 %word, %wide
  store i64 %sum, ptr %out
  ret void
}

; A thunk changes its first argument, makes a call of its own, and passes all the rest on.
; EXPECT: forwards(100) == 148.5
define double @forwards(i64 %first) {
  %sum = call double (i64, ...) @thunk(i64 %first, double 2.5, i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9)
  ret double %sum
}

define double @thunk(i64 %first, ...) noinline {
  %float = sitofp i64 %first to double
  %one = frem double %float, 3.0
  %step = fptosi double %one to i64
  %adjusted = add i64 %first, %step
  %sum = musttail call double (i64, ...) @total(i64 %adjusted, ...)
  ret double %sum
}

define double @total(i64 %first, ...) noinline {
entry:
  %list = alloca [4 x i64]
  call void @llvm.va_start(ptr %list)
  %float = va_arg ptr %list, double
  br label %loop
loop:
  %sum = phi i64 [ %first, %entry ], [ %more, %loop ]
  %next = va_arg ptr %list, i64
  %more = add i64 %sum, %next
  %done = icmp eq i64 %next, 9
  br i1 %done, label %end, label %loop
end:
  %whole = sitofp i64 %more to double
  %total = fadd double %whole, %float
  ret double %total
}

@steps = global i64 0

; EXPECT: unread_result(100000) == 100000
define i64 @unread_result(i64 %n) {
  %unread = call i64 @count_down(i64 %n)
  %steps = load i64, ptr @steps
  ret i64 %steps
}

define i64 @count_down(i64 %n) noinline {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %end, label %again
again:
  %old = atomicrmw add ptr @steps, i64 1 monotonic
  %fewer = sub i64 %n, 1
  %unread = musttail call i64 @count_down(i64 %fewer)
  ret i64 poison
end:
  ret i64 poison
}

declare void @llvm.va_start(ptr)
