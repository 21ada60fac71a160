; In a shared library, the loader may take a public constant from elsewhere.

; RUN: -O3 --emit=ir
@public = constant i32 1
@bound = dso_local constant i32 2

; CHECK-LABEL: @sum(
; CHECK: load i32, ptr @public
; CHECK-NOT: load
define i32 @sum() {
  %a = load i32, ptr @public
  %b = load i32, ptr @bound
  %sum = add i32 %a, %b
  ret i32 %sum
}

!llvm.module.flags = !{!0}
!0 = !{i32 8, !"PIC Level", i32 2}
