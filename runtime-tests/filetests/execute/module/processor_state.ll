; NO-INTERPRETER: it has no processor to ask

; The bits for rounding upward differ between the CPUs, so this asks which of two values means that.
; EXPECT: rounding(0) == 1
; EXPECT: rounding(1) == 2
define i32 @rounding(i1 %upward) {
  br i1 %upward, label %set, label %get
set:
  %refused = call i32 @fesetround(i32 u0x800)
  %is_refused = icmp ne i32 %refused, 0
  br i1 %is_refused, label %other, label %get
other:
  call i32 @fesetround(i32 u0x400000)
  br label %get
get:
  %mode = call i32 @llvm.get.rounding()
  ret i32 %mode
}

; glibc's block for a thread lies next to the thread pointer.
; EXPECT: is_near_thread() == 1
define i32 @is_near_thread() {
  %pointer = call ptr @llvm.thread.pointer.p0()
  %address = ptrtoint ptr %pointer to i64
  %self = call i64 @pthread_self()
  %distance = sub i64 %address, %self
  %is_near = icmp ult i64 %distance, 8192
  call void @llvm.clear_cache(ptr @is_near_thread, ptr getelementptr (i8, ptr @is_near_thread, i64 16))
  %result = zext i1 %is_near to i32
  ret i32 %result
}

; EXPECT: time_passes() == 1
define i32 @time_passes() {
  %before = call i64 @llvm.readcyclecounter()
  call i32 @usleep(i32 1000)
  %after = call i64 @llvm.readcyclecounter()
  %is_later = icmp ugt i64 %after, %before
  %result = zext i1 %is_later to i32
  ret i32 %result
}

declare i32 @fesetround(i32)
declare i64 @pthread_self()
declare i32 @usleep(i32)
declare i32 @llvm.get.rounding()
declare ptr @llvm.thread.pointer.p0()
declare i64 @llvm.readcyclecounter()
declare void @llvm.clear_cache(ptr, ptr)
