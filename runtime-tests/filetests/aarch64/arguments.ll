; The corners of AAPCS64.
; FLAGS: -march=aarch64

declare void @effect()

; CHECK-LABEL: even_pair:
; CHECK: mov x0, x2
; CHECK: mov x1, x3
define i128 @even_pair(i64 %a, i128 %b) {
  ret i128 %b
}

; Once a pair has gone on the stack, the last register stays empty.
; CHECK-LABEL: undivided:
; CHECK: ldr x0, [sp, #16]
define i64 @undivided(i64 %i0, i64 %i1, i64 %i2, i64 %i3, i64 %i4, i64 %i5, i64 %i6, i128 %wide, i64 %last) {
  ret i64 %last
}

; CHECK-LABEL: packed_floats:
; CHECK: [sp, #8]
; CHECK: [sp, #16]
define float @packed_floats(double %d0, double %d1, double %d2, double %d3, double %d4, double %d5, [3 x float] alignstack(8) %all, float %last) {
  %third = extractvalue [3 x float] %all, 2
  %r = fadd float %third, %last
  ret float %r
}

; CHECK-LABEL: aligned_floats:
; CHECK: ldr d0, [sp, #16]
define double @aligned_floats(double %d0, double %d1, double %d2, double %d3, double %d4, double %d5, double %d6, double %d7, double %d8, [2 x double] alignstack(16) %all) {
  %r = extractvalue [2 x double] %all, 0
  ret double %r
}

; CHECK-LABEL: result_memory:
; CHECK: str x0, [x8]
define void @result_memory(ptr sret([4 x i64]) %out, i64 %v) {
  store i64 %v, ptr %out
  ret void
}

; CHECK-LABEL: one_lane:
; CHECK: fmov x0, d0
define i64 @one_lane(<1 x i64> %v) {
  %r = extractelement <1 x i64> %v, i64 0
  ret i64 %r
}

; CHECK-LABEL: widened:
; CHECK: uxtb w0, w0
define i32 @widened(i8 %a) {
  %r = zext i8 %a to i32
  ret i32 %r
}

; CHECK-LABEL: quad_sum:
; CHECK: __addtf3
define fp128 @quad_sum(fp128 %a, fp128 %b) {
  %r = fadd fp128 %a, %b
  ret fp128 %r
}

; CHECK-LABEL: keeps_double:
; CHECK: str d8
; CHECK: bl effect
; CHECK-NOT: ldr q
define double @keeps_double(double %a) {
  call void @effect()
  ret double %a
}

; A call preserves only the low halves of v8 to v15.
; CHECK-LABEL: keeps_vector:
; CHECK: str q0
; CHECK: bl effect
; CHECK: ldr q0
define <4 x i32> @keeps_vector(<4 x i32> %a) {
  call void @effect()
  ret <4 x i32> %a
}

; CHECK-LABEL: linked_leaf:
; CHECK: stp x29, x30, [sp, #-16]!
; CHECK: mov x29, sp
define void @linked_leaf() "frame-pointer"="all" {
  ret void
}

; CHECK-LABEL: plain_leaf:
; CHECK: .cfi_startproc
; CHECK-NEXT: ret
define void @plain_leaf() "frame-pointer"="non-leaf" {
  ret void
}
