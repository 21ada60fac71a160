; Small as they are, these callees stay calls. Only the last three are inlined.

; RUN: -O3 --emit=ir
; CHECK-LABEL: define void @caller(
; CHECK: @weak(
; CHECK: @interposable(
; CHECK: @variadic(
; CHECK: @recursive(
; CHECK: @calls_setjmp(
; CHECK: @needs_avx(
; CHECK: @grows(
; CHECK: @large_frame(
; CHECK: @protected(
; CHECK: @no_builtins(
; CHECK: @small(i64
; CHECK-NOT: @{{one_definition|ignores_the_rest|protected_but_forced}}(
; CHECK: ret void
define void @caller(i32 %x, ptr %p) {
  call void @weak()
  call void @interposable()
  call void (...) @variadic(i32 %x)
  call void @recursive(i32 %x)
  call void @calls_setjmp(ptr %p)
  call void @needs_avx()
  call void @grows(i32 %x)
  call void @large_frame()
  call void @protected()
  call void @no_builtins()
  call void @small(i64 1)
  call void @one_definition()
  call void (ptr, ...) @ignores_the_rest(ptr %p, i32 %x)
  call void @protected_but_forced()
  ret void
}

define weak dso_local void @weak() {
  ret void
}

define void @interposable() {
  ret void
}

define internal void @variadic(...) {
  %list = alloca [4 x ptr]
  call void @llvm.va_start.p0(ptr %list)
  call void @opaque(ptr %list)
  ret void
}

define internal void @recursive(i32 %x) {
  %done = icmp eq i32 %x, 0
  br i1 %done, label %exit, label %again
again:
  call void @recursive(i32 0)
  call void @opaque(ptr null)
  br label %exit
exit:
  ret void
}

define internal void @calls_setjmp(ptr %p) {
  %second = call i32 @setjmp(ptr %p)
  ret void
}

define internal void @needs_avx() "target-features"="+avx" {
  call void @opaque(ptr null)
  ret void
}

define internal void @grows(i32 %x) {
  %room = alloca i8, i32 %x
  call void @opaque(ptr %room)
  ret void
}

define internal void @large_frame() {
  %room = alloca [4096 x i8]
  call void @opaque(ptr %room)
  ret void
}

define internal void @protected() sspstrong {
  %room = alloca [16 x i8]
  call void @opaque(ptr %room)
  ret void
}

define internal void @no_builtins() "no-builtins" {
  call void @opaque(ptr null)
  ret void
}

define internal void @small(ptr %p) {
  call void @opaque(ptr %p)
  ret void
}

define linkonce_odr void @one_definition() {
  call void @opaque(ptr null)
  ret void
}

define internal void @ignores_the_rest(ptr %p, ...) {
  call void @opaque(ptr %p)
  ret void
}

define available_externally void @protected_but_forced() alwaysinline sspstrong {
  %room = alloca [16 x i8]
  call void @opaque(ptr %room)
  ret void
}

declare void @llvm.va_start.p0(ptr)
declare void @opaque(ptr)
declare i32 @setjmp(ptr) returns_twice

!llvm.module.flags = !{!0}
!0 = !{i32 8, !"PIC Level", i32 2}
