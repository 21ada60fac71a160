; Stack objects share their room only if no path has both alive.

; RUN: --emit=ir
; CHECK-LABEL: define void @in_turn(
; CHECK: alloca [64 x i8], align 16
; CHECK-NOT: alloca
define void @in_turn() {
  %small = alloca [8 x i8], align 16
  %large = alloca [64 x i8], align 1
  call void @llvm.lifetime.start.p0(ptr %small)
  call void @opaque(ptr %small)
  call void @llvm.lifetime.end.p0(ptr %small)
  call void @llvm.lifetime.start.p0(ptr %large)
  call void @opaque(ptr %large)
  call void @llvm.lifetime.end.p0(ptr %large)
  ret void
}

; CHECK-LABEL: define void @around_a_loop(
; CHECK-COUNT-2: alloca
define void @around_a_loop(i1 %c) {
  %first = alloca [8 x i8]
  %second = alloca [8 x i8]
  br label %loop
loop:
  call void @llvm.lifetime.start.p0(ptr %first)
  call void @opaque(ptr %first)
  call void @llvm.lifetime.end.p0(ptr %first)
  call void @llvm.lifetime.start.p0(ptr %second)
  call void @opaque(ptr %second)
  br i1 %c, label %loop, label %done
done:
  ret void
}

declare void @opaque(ptr)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
