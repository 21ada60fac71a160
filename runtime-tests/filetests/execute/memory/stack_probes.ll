; A frame that is larger than the guard page must hit the guard, not jump over it into other memory.
; The functions run on a 64 KiB stack with one inaccessible page below it and ordinary memory below that.
; NO-INTERPRETER: it has no signals

@context = internal global [8192 x i8] zeroinitializer, align 16
@return = internal global [8192 x i8] zeroinitializer, align 16
@recover = internal global [512 x i8] zeroinitializer, align 16
@signal_stack = internal global [65536 x i8] zeroinitializer, align 16
@alternate = internal constant { ptr, i32, i64 } { ptr @signal_stack, i32 0, i64 65536 }
@action = internal constant { ptr, [128 x i8], i32, ptr }
    { ptr @on_fault, [128 x i8] zeroinitializer, i32 134217728, ptr null } ; SA_ONSTACK
@size = internal global i64 200000

define internal void @on_fault(i32 %signal) {
  call void @siglongjmp(ptr @recover, i32 1)
  unreachable
}

define internal void @small() "probe-stack"="inline-asm" {
  %memory = alloca [20000 x i8]
  store volatile i8 1, ptr %memory
  ret void
}

define internal void @fixed() "probe-stack"="inline-asm" {
  %memory = alloca [200000 x i8]
  store volatile i8 1, ptr %memory
  ret void
}

define internal void @dynamic() "probe-stack"="inline-asm" {
  %size = load volatile i64, ptr @size
  %memory = alloca i8, i64 %size
  store volatile i8 1, ptr %memory
  ret void
}

define internal void @try(ptr %function) noinline {
  %memory = call ptr @mmap(ptr null, i64 1114112, i32 3, i32 34, i32 -1, i64 0)
  %stack = getelementptr i8, ptr %memory, i64 1048576
  %guard = getelementptr i8, ptr %stack, i64 -4096
  call i32 @mprotect(ptr %guard, i64 4096, i32 0)
  call i32 @getcontext(ptr @context)
  store ptr @return, ptr getelementptr (i8, ptr @context, i64 8) ; uc_link
  store ptr %stack, ptr getelementptr (i8, ptr @context, i64 16) ; uc_stack.ss_sp
  store i64 65536, ptr getelementptr (i8, ptr @context, i64 32) ; uc_stack.ss_size
  call void (ptr, ptr, i32, ...) @makecontext(ptr @context, ptr %function, i32 0)
  %code = call i32 @__sigsetjmp(ptr @recover, i32 1) returns_twice
  %first = icmp eq i32 %code, 0
  br i1 %first, label %run, label %faulted
run:
  call i32 @swapcontext(ptr @return, ptr @context)
  call i32 @puts(ptr @returned)
  ret void
faulted:
  call i32 @puts(ptr @stopped)
  ret void
}

; STDOUT: returned
; STDOUT: hit the guard
; STDOUT: hit the guard
define i32 @main() {
  call i32 @sigaltstack(ptr @alternate, ptr null)
  call i32 @sigaction(i32 11, ptr @action, ptr null)
  call void @try(ptr @small)
  call void @try(ptr @fixed)
  call void @try(ptr @dynamic)
  ret i32 0
}

@returned = private constant [9 x i8] c"returned\00"
@stopped = private constant [14 x i8] c"hit the guard\00"

declare ptr @mmap(ptr, i64, i32, i32, i32, i64)
declare i32 @mprotect(ptr, i64, i32)
declare i32 @getcontext(ptr)
declare void @makecontext(ptr, ptr, i32, ...)
declare i32 @swapcontext(ptr, ptr)
declare i32 @__sigsetjmp(ptr, i32) returns_twice
declare void @siglongjmp(ptr, i32) noreturn
declare i32 @sigaltstack(ptr, ptr)
declare i32 @sigaction(i32, ptr, ptr)
declare i32 @puts(ptr)
