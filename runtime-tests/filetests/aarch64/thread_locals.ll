; Each thread-local gets the cheapest model that is sure to work where the code may end up.
; FLAGS: -march=aarch64

@own = thread_local global i32 0
@imported = external thread_local global i32

; CHECK-LABEL: touch:
; CHECK: adrp x0, :tlsdesc:own
; CHECK-NEXT: ldr x1, [x0, :tlsdesc_lo12:own]
; CHECK-NEXT: add x0, x0, :tlsdesc_lo12:own
; CHECK-NEXT: .tlsdesccall own
; CHECK-NEXT: blr x1

; RUN: -relocation-model=static
; CHECK-LABEL: touch:
; CHECK: :tprel_hi12:own
; CHECK-NEXT: :tprel_lo12_nc:own
; CHECK: :gottprel:imported
; CHECK-NEXT: :gottprel_lo12:imported]
; CHECK-NOT: blr
define void @touch() {
  store i32 1, ptr @own
  store i32 3, ptr @imported
  ret void
}
