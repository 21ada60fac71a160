; FLAGS: -march=aarch64

; The body puts all of `q8` back. The prologue saves its low half as well, since only that can be told to the unwinder.
; CHECK-LABEL: overwrites:
; CHECK: str d8, [sp
; CHECK: .cfi_offset 72
; CHECK: movi d8, 0
; CHECK-NEXT: #NO_APP
; CHECK-NEXT: mov v8.16b
; CHECK-NOT: d8
; CHECK: add sp, sp, #16
; CHECK: ret
define aarch64_vector_pcs void @overwrites() {
  call void asm sideeffect "movi d8, 0", "~{v8}"()
  ret void
}
