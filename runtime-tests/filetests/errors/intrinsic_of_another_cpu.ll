declare void @llvm.x86.sse2.pause()

; RUN: -march=aarch64
define void @f() {
  call void @llvm.x86.sse2.pause()
; ERROR: 3: the intrinsic `llvm.x86.sse2.pause` is not supported
  ret void
}
