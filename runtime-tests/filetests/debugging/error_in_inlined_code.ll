; An inlined instruction with debug information still knows its place in this text.
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()

define internal i32 @callee() alwaysinline !dbg !2 {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x(), !dbg !DILocation(line: 2, scope: !2)
; ERROR: 3: on a CPU, the intrinsic
  ret i32 %id
}

define i32 @caller() !dbg !3 {
  %id = call i32 @callee(), !dbg !DILocation(line: 5, scope: !3)
  ret i32 %id
}

!0 = !DIFile(filename: "a.c", directory: "/home")
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !0, emissionKind: FullDebug)
!2 = distinct !DISubprogram(name: "callee", file: !0, line: 1, unit: !1)
!3 = distinct !DISubprogram(name: "caller", file: !0, line: 4, unit: !1)
