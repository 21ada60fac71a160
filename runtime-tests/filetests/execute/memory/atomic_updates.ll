; What each `atomicrmw` leaves in memory. A function gives that, once it has seen that the result is the old value.

@cell = global i64 0

; EXPECT: nand_i16(12, 10) == -9
define i16 @nand_i16(i16 %old, i16 %operand) {
  store i16 %old, ptr @cell
  %seen = atomicrmw nand ptr @cell, i16 %operand seq_cst
  %new = load i16, ptr @cell
  %is_old = icmp eq i16 %seen, %old
  %r = select i1 %is_old, i16 %new, i16 99
  ret i16 %r
}

; EXPECT: max_i8(-3, 2) == 2
define i8 @max_i8(i8 %old, i8 %operand) {
  store i8 %old, ptr @cell
  %seen = atomicrmw max ptr @cell, i8 %operand seq_cst
  %new = load i8, ptr @cell
  %is_old = icmp eq i8 %seen, %old
  %r = select i1 %is_old, i8 %new, i8 99
  ret i8 %r
}

; EXPECT: min_i16(2, -3) == -3
define i16 @min_i16(i16 %old, i16 %operand) {
  store i16 %old, ptr @cell
  %seen = atomicrmw min ptr @cell, i16 %operand seq_cst
  %new = load i16, ptr @cell
  %is_old = icmp eq i16 %seen, %old
  %r = select i1 %is_old, i16 %new, i16 99
  ret i16 %r
}

; EXPECT: umax_i32(2, -3) == -3
define i32 @umax_i32(i32 %old, i32 %operand) {
  store i32 %old, ptr @cell
  %seen = atomicrmw umax ptr @cell, i32 %operand seq_cst
  %new = load i32, ptr @cell
  %is_old = icmp eq i32 %seen, %old
  %r = select i1 %is_old, i32 %new, i32 99
  ret i32 %r
}

; EXPECT: umin_i8(-3, 2) == 2
define i8 @umin_i8(i8 %old, i8 %operand) {
  store i8 %old, ptr @cell
  %seen = atomicrmw umin ptr @cell, i8 %operand seq_cst
  %new = load i8, ptr @cell
  %is_old = icmp eq i8 %seen, %old
  %r = select i1 %is_old, i8 %new, i8 99
  ret i8 %r
}

; EXPECT: uinc_wrap_i32(4, 5) == 5
; EXPECT: uinc_wrap_i32(5, 5) == 0
; EXPECT: uinc_wrap_i32(-1, 5) == 0
define i32 @uinc_wrap_i32(i32 %old, i32 %operand) {
  store i32 %old, ptr @cell
  %seen = atomicrmw uinc_wrap ptr @cell, i32 %operand seq_cst
  %new = load i32, ptr @cell
  %is_old = icmp eq i32 %seen, %old
  %r = select i1 %is_old, i32 %new, i32 99
  ret i32 %r
}

; EXPECT: udec_wrap_i8(5, 5) == 4
; EXPECT: udec_wrap_i8(0, 5) == 5
; EXPECT: udec_wrap_i8(9, 5) == 5
define i8 @udec_wrap_i8(i8 %old, i8 %operand) {
  store i8 %old, ptr @cell
  %seen = atomicrmw udec_wrap ptr @cell, i8 %operand seq_cst
  %new = load i8, ptr @cell
  %is_old = icmp eq i8 %seen, %old
  %r = select i1 %is_old, i8 %new, i8 99
  ret i8 %r
}

; EXPECT: usub_cond_i8(7, 5) == 2
; EXPECT: usub_cond_i8(5, 5) == 0
; EXPECT: usub_cond_i8(4, 5) == 4
; EXPECT: usub_cond_i8(-1, 5) == -6
; EXPECT: usub_cond_i8(5, -1) == 5
define i8 @usub_cond_i8(i8 %old, i8 %operand) {
  store i8 %old, ptr @cell
  %seen = atomicrmw usub_cond ptr @cell, i8 %operand seq_cst
  %new = load i8, ptr @cell
  %is_old = icmp eq i8 %seen, %old
  %r = select i1 %is_old, i8 %new, i8 99
  ret i8 %r
}

; EXPECT: usub_sat_i64(7, 5) == 2
; EXPECT: usub_sat_i64(4, 5) == 0
; EXPECT: usub_sat_i64(-1, 5) == -6
define i64 @usub_sat_i64(i64 %old, i64 %operand) {
  store i64 %old, ptr @cell
  %seen = atomicrmw usub_sat ptr @cell, i64 %operand seq_cst
  %new = load i64, ptr @cell
  %is_old = icmp eq i64 %seen, %old
  %r = select i1 %is_old, i64 %new, i64 99
  ret i64 %r
}

; EXPECT: fsub_double(1.5, 4.0) == -2.5
define double @fsub_double(double %old, double %operand) {
  store double %old, ptr @cell
  %seen = atomicrmw fsub ptr @cell, double %operand seq_cst
  %new = load double, ptr @cell
  %is_old = fcmp ueq double %seen, %old
  %r = select i1 %is_old, double %new, double 99.0
  ret double %r
}

; EXPECT: fmax_float(1.5, nan) == 1.5
; EXPECT: fmax_float(1.5, 2.5) == 2.5
define float @fmax_float(float %old, float %operand) {
  store float %old, ptr @cell
  %seen = atomicrmw fmax ptr @cell, float %operand seq_cst
  %new = load float, ptr @cell
  %is_old = fcmp ueq float %seen, %old
  %r = select i1 %is_old, float %new, float 99.0
  ret float %r
}

; EXPECT: fmin_double(nan, 1.5) == 1.5
; EXPECT: fmin_double(1.5, 2.5) == 1.5
define double @fmin_double(double %old, double %operand) {
  store double %old, ptr @cell
  %seen = atomicrmw fmin ptr @cell, double %operand seq_cst
  %new = load double, ptr @cell
  %is_old = fcmp ueq double %seen, %old
  %r = select i1 %is_old, double %new, double 99.0
  ret double %r
}

; EXPECT: fmaximum_float(1.5, nan) == nan
; EXPECT: fmaximum_float(-0.0, 0.0) == 0.0
; EXPECT: fmaximum_float(2.5, 1.5) == 2.5
define float @fmaximum_float(float %old, float %operand) {
  store float %old, ptr @cell
  %seen = atomicrmw fmaximum ptr @cell, float %operand seq_cst
  %new = load float, ptr @cell
  %is_old = fcmp ueq float %seen, %old
  %r = select i1 %is_old, float %new, float 99.0
  ret float %r
}

; EXPECT: fminimum_double(nan, 1.5) == nan
; EXPECT: fminimum_double(0.0, -0.0) == -0.0
; EXPECT: fminimum_double(2.5, 1.5) == 1.5
define double @fminimum_double(double %old, double %operand) {
  store double %old, ptr @cell
  %seen = atomicrmw fminimum ptr @cell, double %operand seq_cst
  %new = load double, ptr @cell
  %is_old = fcmp ueq double %seen, %old
  %r = select i1 %is_old, double %new, double 99.0
  ret double %r
}
