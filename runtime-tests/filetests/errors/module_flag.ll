; Code without `endbr64` would lack the protection that the flag asks for.
!llvm.module.flags = !{!0, !1}
!0 = !{i32 8, !"cf-protection-return", i32 0}
!1 = !{i32 8, !"cf-protection-branch", i32 1}
; ERROR: 6: the module flag 'cf-protection-branch' is not supported
