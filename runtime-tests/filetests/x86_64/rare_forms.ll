; Instruction forms that generated programs do not reach.

; CHECK-LABEL: traps:
; CHECK: int3
; CHECK-NEXT: ud2
; CHECK-NEXT: ud2
define void @traps() {
  call void @llvm.debugtrap()
  call void @llvm.trap()
  unreachable
}

@counter = thread_local(initialexec) global i32 0

; CHECK-LABEL: bump:
; CHECK: movq %fs:0,
define void @bump() {
  store i32 1, ptr @counter
  ret void
}

; RUN: -mattr=+lzcnt,+popcnt
; CHECK-LABEL: counts:
; CHECK: lzcntl
; CHECK: popcntl
; CHECK: lzcntq
; CHECK: popcntq
define i64 @counts(i32 %x) {
  %a = call i32 @llvm.ctlz.i32(i32 %x, i1 false)
  %b = call i32 @llvm.ctpop.i32(i32 %a)
  %wide = sext i32 %b to i64
  %c = call i64 @llvm.ctlz.i64(i64 %wide, i1 false)
  %d = call i64 @llvm.ctpop.i64(i64 %c)
  ret i64 %d
}
