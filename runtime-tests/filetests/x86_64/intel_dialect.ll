; As rustc writes it. An output that nothing reads may name a register that minicc does not have.

@table = internal global [2 x i64] zeroinitializer

; CHECK-LABEL: mixed:
; CHECK: .intel_syntax noprefix
; CHECK-NEXT: lea rax, [rdx + 8]
; CHECK-NEXT: add eax, [rip + table+8]
; CHECK-NEXT: call mixed
; CHECK-NEXT: .att_syntax prefix
define i64 @mixed(i64 %x) {
  %both = call { i64, i32 } asm alignstack inteldialect "lea $0, [$2 + $3]\0Aadd ${0:k}, $4\0A$(att$|call$) ${5:c}", "=&{ax},={k1},{dx},i,*m,s,~{flags}"(i64 %x, i64 8, ptr elementtype(i64) getelementptr (i8, ptr @table, i64 8), ptr @mixed)
  %sum = extractvalue { i64, i32 } %both, 0
  ret i64 %sum
}
