; Code without type checks on its indirect calls would lack the protection that the flag asks for.
!llvm.module.flags = !{!0, !1}
!0 = !{i32 4, !"cfguard", i32 0}
!1 = !{i32 4, !"kcfi", i32 1}
; ERROR: 6: the module flag 'kcfi' is not supported
