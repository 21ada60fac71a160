; Without `notrack`, the processor would stop at a callee that has no `endbr64`.

define void @f(ptr %callee) {
  call void %callee() nocf_check
  ; ERROR: 3: an indirect call with 'nocf_check' is not supported
  ret void
}

!llvm.module.flags = !{!0}
!0 = !{i32 8, !"cf-protection-branch", i32 1}
