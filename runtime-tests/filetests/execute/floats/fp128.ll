; `__float128` travels in vector registers, and its arithmetic is done by library calls.

define fp128 @third(fp128 %x) noinline {
  %result = fdiv fp128 %x, 0xL00000000000000004000800000000000
  ret fp128 %result
}

; EXPECT: low_word(1) == 0x5555555555555555
define i64 @low_word(i64 %x) {
  %quad = sitofp i64 %x to fp128
  %result = call fp128 @third(fp128 %quad)
  %bits = bitcast fp128 %result to i128
  %low = trunc i128 %bits to i64
  ret i64 %low
}

; (x + 1)(x - 1) - x * x is exact in 113 bits. All 16 bytes of each value live across calls.
; EXPECT: exact(0xfffffffffffff) == -1.0
define double @exact(i64 %x) {
  %quad = uitofp i64 %x to fp128
  %above = fadd fp128 %quad, 0xL00000000000000003FFF000000000000
  %below = fsub fp128 %quad, 0xL00000000000000003FFF000000000000
  %product = fmul fp128 %above, %below
  %square = fmul fp128 %quad, %quad
  %negated = fneg fp128 %square
  %difference = fadd fp128 %product, %negated
  %result = fptrunc fp128 %difference to double
  ret double %result
}

; EXPECT: compares(1.0, 2.0) == 10
; EXPECT: compares(2.0, 2.0) == 1
; EXPECT: compares(nan, 2.0) == 1
define i64 @compares(double %x, double %y) {
  %a = fpext double %x to fp128
  %b = fpext double %y to fp128
  %differs = fcmp one fp128 %a, %b
  %not_less = fcmp uge fp128 %a, %b
  %tens = select i1 %differs, i64 10, i64 0
  %ones = zext i1 %not_less to i64
  %both = add i64 %tens, %ones
  ret i64 %both
}
