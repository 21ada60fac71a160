; An unused call goes only if the callee surely returns and does nothing. A call is `tail` until the frame is exposed.

; RUN: -O3 --emit=ir
; CHECK-LABEL: define void @ignores_results(
; CHECK-NOT: @reads(
; CHECK: @writes(
; CHECK: @may_spin(
; CHECK: @reads_volatile(
; CHECK: @may_be_replaced(
define void @ignores_results(ptr %p, i1 %c) {
  %a = call i32 @reads(ptr %p)
  call void @writes(ptr %p)
  call void @may_spin(i1 %c)
  %b = call i32 @reads_volatile(ptr %p)
  call void @may_be_replaced()
  ret void
}

; CHECK-LABEL: define void @exposes_frame(
; CHECK: tail call void @opaque(ptr %p)
; CHECK-NOT: tail
define void @exposes_frame(ptr %p, i1 %c) {
  %v = alloca i32
  br i1 %c, label %plain, label %exposing
plain:
  call void @opaque(ptr %p)
  ret void
exposing:
  call void @opaque(ptr %v)
  call void @opaque(ptr null)
  ret void
}

; CHECK-LABEL: define void @keeps_its_frame(
; CHECK-NOT: tail call
; CHECK: ret void
define void @keeps_its_frame(ptr %p) "disable-tail-calls"="true" {
  call void @opaque(ptr %p)
  ret void
}

define i32 @reads(ptr %p) noinline {
  %value = load i32, ptr %p
  ret i32 %value
}

define void @writes(ptr %p) noinline {
  store i32 1, ptr %p
  ret void
}

define void @may_spin(i1 %c) noinline {
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}

define i32 @reads_volatile(ptr %p) noinline {
  %value = load volatile i32, ptr %p
  ret i32 %value
}

define linkonce_odr void @may_be_replaced() noinline {
  ret void
}

declare void @opaque(ptr)
