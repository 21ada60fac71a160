; Branches test a register where they can, and selects chain their compares.
; FLAGS: -march=aarch64

declare void @effect()

; CHECK-LABEL: is_null:
; CHECK-NOT: cmp
; CHECK: {{cbn?z}} x0
define void @is_null(ptr %p) {
  %c = icmp eq ptr %p, null
  br i1 %c, label %yes, label %no
yes:
  call void @effect()
  br label %no
no:
  ret void
}

; CHECK-LABEL: has_bit:
; CHECK-NOT: and
; CHECK: {{tbn?z}} x0, #40
define void @has_bit(i64 %a) {
  %b = and i64 %a, 1099511627776
  %c = icmp ne i64 %b, 0
  br i1 %c, label %yes, label %no
yes:
  call void @effect()
  br label %no
no:
  ret void
}

; CHECK-LABEL: is_negative:
; CHECK-NOT: sxtb
; CHECK: {{tbn?z}} w0, #7
define void @is_negative(i8 %a) {
  %c = icmp slt i8 %a, 0
  br i1 %c, label %yes, label %no
yes:
  call void @effect()
  br label %no
no:
  ret void
}

; No caller extends an argument.
; CHECK-LABEL: byte_is_zero:
; CHECK: uxtb
; CHECK-NEXT: {{cbn?z}}
define void @byte_is_zero(i8 %a) {
  %c = icmp eq i8 %a, 0
  br i1 %c, label %yes, label %no
yes:
  call void @effect()
  br label %no
no:
  ret void
}

; CHECK-LABEL: large_bound:
; CHECK: cmp w0, #16, lsl #12
define void @large_bound(i32 %a) {
  %c = icmp ugt i32 %a, 65535
  br i1 %c, label %yes, label %no
yes:
  call void @effect()
  br label %no
no:
  ret void
}
