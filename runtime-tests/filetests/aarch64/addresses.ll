; Accesses scale and extend an index, move in pairs, and step their pointers.
; FLAGS: -march=aarch64

@near = internal global [4 x i64] zeroinitializer, align 8
@packed = internal global [9 x i8] zeroinitializer, align 1
@far = external global i32

; CHECK-LABEL: indexed:
; CHECK: ldrsw x0, [x0, w1, sxtw #2]
define i64 @indexed(ptr %p, i32 %i) {
  %w = sext i32 %i to i64
  %q = getelementptr i32, ptr %p, i64 %w
  %v = load i32, ptr %q
  %r = sext i32 %v to i64
  ret i64 %r
}

; CHECK-LABEL: other_scale:
; CHECK: add {{[wx][0-9]+}}, x0, x1, lsl #3
; CHECK-NEXT: ldrb
define i8 @other_scale(ptr %p, i64 %i) {
  %q = getelementptr i64, ptr %p, i64 %i
  %r = load i8, ptr %q
  ret i8 %r
}

; CHECK-LABEL: offsets:
; CHECK: [x0, #32760]
; CHECK-NEXT: ldur {{[wx][0-9]+}}, [x0, #-3]
; CHECK-NEXT: add x16, x0, #8, lsl #12
; CHECK-NEXT: ldr x0, [x16, #8]
define i64 @offsets(ptr %p) {
  %a = getelementptr i8, ptr %p, i64 32760
  %b = getelementptr i8, ptr %p, i64 -3
  %c = getelementptr i8, ptr %p, i64 32776
  %x = load volatile i64, ptr %a
  %y = load volatile i64, ptr %b
  %z = load volatile i64, ptr %c
  ret i64 %z
}

; CHECK-LABEL: symbols:
; CHECK: str x0, [x16, :lo12:near+16]
; CHECK: add {{[wx][0-9]+}}, {{[wx][0-9]+}}, :lo12:packed
; CHECK: :got:far
; CHECK-NEXT: :got_lo12:far]
; CHECK-NEXT: str wzr
define void @symbols(i64 %v) {
  store volatile i64 %v, ptr getelementptr (i64, ptr @near, i64 2)
  store volatile i64 %v, ptr @packed
  store volatile i32 0, ptr @far
  ret void
}

; CHECK-LABEL: swap:
; CHECK: ldp
; CHECK-NEXT: stp
; CHECK-NEXT: ret
define void @swap(ptr %p) {
  %q = getelementptr i64, ptr %p, i64 1
  %a = load i64, ptr %p
  %b = load i64, ptr %q
  store i64 %b, ptr %p
  store i64 %a, ptr %q
  ret void
}

; CHECK-LABEL: volatile_swap:
; CHECK-NOT: {{ldp|stp}}
; CHECK: ret
define void @volatile_swap(ptr %p) {
  %q = getelementptr i64, ptr %p, i64 1
  %a = load volatile i64, ptr %p
  %b = load volatile i64, ptr %q
  store volatile i64 %b, ptr %p
  store volatile i64 %a, ptr %q
  ret void
}

; CHECK-LABEL: store_between:
; CHECK-NOT: ldp
; CHECK: ret
define i64 @store_between(ptr %p, ptr %other) {
  %q = getelementptr i64, ptr %p, i64 1
  %a = load i64, ptr %p
  store i64 0, ptr %other
  %b = load i64, ptr %q
  %r = add i64 %a, %b
  ret i64 %r
}

; CHECK-LABEL: copy:
; CHECK: ldp q
; CHECK-NEXT: stp q
; CHECK-NEXT: ret
define void @copy(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 32, i1 false)
  ret void
}

; CHECK-LABEL: push:
; CHECK: str w1, [x0], #4
; CHECK-NEXT: ret
define ptr @push(ptr %p, i32 %v) {
  store i32 %v, ptr %p
  %next = getelementptr i32, ptr %p, i64 1
  ret ptr %next
}

; CHECK-LABEL: dispatch:
; CHECK: adrp
; CHECK: ldrsw
; CHECK: br x
define i32 @dispatch(i32 %n, ptr %p) {
  switch i32 %n, label %e [i32 0, label %a i32 1, label %b i32 2, label %c i32 3, label %d i32 5, label %b]
a:
  store i8 1, ptr %p
  ret i32 1
b:
  store i16 2, ptr %p
  ret i32 7
c:
  store i32 3, ptr %p
  ret i32 2
d:
  store i64 4, ptr %p
  ret i32 9
e:
  ret i32 0
}
