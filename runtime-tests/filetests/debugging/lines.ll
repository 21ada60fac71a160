; The rows of the line table, as the assembler gets them.
; RUN: -march=x86_64

; CHECK: .file 1 "a.c"
; CHECK: .file 2 "/elsewhere/b.h"

; CHECK-LABEL: leaf:
; CHECK:      .loc 1 2 0 is_stmt 1
; CHECK-NEXT: .loc 1 3 5 is_stmt 1 prologue_end
; CHECK:      .loc 1 3 9 is_stmt 0
; CHECK:      .loc 2 40 1 is_stmt 1
; CHECK-NEXT: ret
define void @leaf(ptr %p) !dbg !10 {
  store volatile i32 1, ptr %p, !dbg !DILocation(line: 3, column: 5, scope: !10)
  store volatile i32 2, ptr %p, !dbg !DILocation(line: 3, column: 9, scope: !10)
  ret void, !dbg !DILocation(line: 40, column: 1, scope: !11)
}

; One call stands for two, and has the line of neither.
; CHECK-LABEL: twins:
; CHECK:      .loc 1 10 0 is_stmt 0
; CHECK-NOT:  .loc
; CHECK:      abort
; CHECK-NOT:  abort
define void @twins(ptr %p) !dbg !12 {
  call void @leaf(ptr %p), !dbg !13
  %a = load volatile i1, ptr %p, !dbg !13
  br i1 %a, label %first, label %on, !dbg !13
on:
  %b = load volatile i1, ptr %p, !dbg !13
  br i1 %b, label %second, label %done, !dbg !13
first:
  call void @abort(), !dbg !DILocation(line: 12, scope: !12)
  unreachable
second:
  call void @abort(), !dbg !DILocation(line: 14, scope: !12)
  unreachable
done:
  ret void, !dbg !13
}

; A cycle of inlined calls is cut, and a cycle of scopes or a missing node gives no line.
; CHECK-LABEL: cycles:
; CHECK:     .loc 1 21 0
; CHECK-NOT: .loc
define void @cycles(ptr %p) !dbg !20 {
  store volatile i32 1, ptr %p, !dbg !21
  store volatile i32 2, ptr %p, !dbg !DILocation(line: 22, scope: !22)
  ret void, !dbg !99
}

; CHECK-LABEL: only_for_remarks:
; CHECK-NOT: .loc
define void @only_for_remarks() !dbg !30 {
  ret void, !dbg !DILocation(line: 31, scope: !30)
}

declare void @abort() noreturn

!0 = !DIFile(filename: "a.c", directory: "/home")
!1 = !DIFile(filename: "/elsewhere/b.h", directory: "/home")
!2 = distinct !DICompileUnit(language: DW_LANG_C11, file: !0, emissionKind: LineTablesOnly)
!3 = distinct !DICompileUnit(language: DW_LANG_C11, file: !0, emissionKind: NoDebug)
!10 = distinct !DISubprogram(name: "leaf", file: !0, line: 1, scopeLine: 2, unit: !2)
!11 = !DILexicalBlockFile(scope: !10, file: !1, discriminator: 0)
!12 = distinct !DISubprogram(name: "twins", file: !0, line: 10, unit: !2)
!13 = !DILocation(line: 11, scope: !12)
!20 = distinct !DISubprogram(name: "cycles", file: !0, line: 20, unit: !2)
!21 = !DILocation(line: 21, scope: !20, inlinedAt: !21)
!22 = distinct !DILexicalBlock(scope: !22, file: !0)
!30 = distinct !DISubprogram(name: "only_for_remarks", file: !0, line: 30, unit: !3)
