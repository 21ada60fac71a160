; CHECK: hint #1
; CHECK-NEXT: isb #15
; CHECK-NEXT: dmb #11
; CHECK-NEXT: dsb #15
; EXPECT: pause() == 1
define i32 @pause() {
  call void @llvm.aarch64.hint(i32 1)
  call void @llvm.aarch64.isb(i32 15)
  call void @llvm.aarch64.dmb(i32 11)
  call void @llvm.aarch64.dsb(i32 15)
  ret i32 1
}

; FLAGS: -march=aarch64
; NO-INTERPRETER: it has no processor to pause

declare void @llvm.aarch64.hint(i32)
declare void @llvm.aarch64.isb(i32)
declare void @llvm.aarch64.dmb(i32)
declare void @llvm.aarch64.dsb(i32)
