; Whatever is reached indirectly starts with a mark, calls read their slots, and a note tells the linker.

; CHECK-LABEL: dispatch:
; CHECK-NEXT: .cfi_startproc
; CHECK-NEXT: endbr64
; CHECK: callq *setjmp@GOTPCREL(%rip)
; CHECK-NEXT: endbr64
; CHECK: jmpq *
; CHECK-COUNT-2: endbr64
; CHECK: .cfi_endproc
; CHECK: .note.gnu.property
define i32 @dispatch(ptr %buffer, i1 %which) {
  call i32 @setjmp(ptr %buffer)
  %label = select i1 %which, ptr blockaddress(@dispatch, %one), ptr blockaddress(@dispatch, %two)
  store volatile ptr %label, ptr %buffer
  %target = load volatile ptr, ptr %buffer
  indirectbr ptr %target, [label %one, label %two]
one:
  ret i32 1
two:
  ret i32 2
}

declare i32 @setjmp(ptr) returns_twice

!llvm.module.flags = !{!0, !1}
!0 = !{i32 8, !"cf-protection-branch", i32 1}
!1 = !{i32 7, !"RtLibUseGOT", i32 1}
