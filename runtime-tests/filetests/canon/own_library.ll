; A module that defines `memset` and `memcpy` gains no calls of them, which could come back to themselves.

; RUN: -O3
; CHECK-LABEL: memset:
; CHECK-NOT: {{(call|jmp)q? mem}}
; CHECK-LABEL: memcpy:
; CHECK-NOT: {{(call|jmp)q? mem}}
; CHECK-LABEL: memmove:
; CHECK-NOT: {{(call|jmp)q? memmove}}
; CHECK: {{(call|jmp)q? memcpy}}
; CHECK-NOT: {{(call|jmp)q? mem}}
target triple = "x86_64-unknown-linux-gnu"

define ptr @memset(ptr %to, i32 %value, i64 %length) {
  %byte = trunc i32 %value to i8
  call void @fill(ptr %to, i8 %byte, i64 %length)
  ret ptr %to
}

define internal void @fill(ptr %to, i8 %byte, i64 %length) alwaysinline {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i8, ptr %to, i64 %i
  store i8 %byte, ptr %at
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %length
  br i1 %more, label %loop, label %done
done:
  ret void
}

define ptr @memcpy(ptr %to, ptr %from, i64 %length) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %to, ptr align 16 %from, i64 256, i1 false)
  ret ptr %to
}

; One routine may forward to another, but copies a struct by itself.
define ptr @memmove(ptr %to, ptr %from, i64 %length, i1 %is_apart) {
  br i1 %is_apart, label %apart, label %overlapping
apart:
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %length, i1 false)
  ret ptr %to
overlapping:
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %to, ptr align 16 %from, i64 256, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %length, i1 false)
  ret ptr %to
}
