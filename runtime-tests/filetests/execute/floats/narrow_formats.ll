; Arithmetic on `half` and `bfloat` goes by way of `float`, and every conversion rounds once.

; 2049 is a tie between two halves, which goes to the even one.
; EXPECT: half_sum(2048.0, 1.0) == 2048.0
; EXPECT: half_sum(2050.0, 1.0) == 2052.0
; EXPECT: half_sum(65504.0, 16.0) == inf
define double @half_sum(double %a, double %b) {
  %x = fptrunc double %a to half
  %y = fptrunc double %b to half
  %sum = fadd half %x, %y
  %wide = fpext half %sum to double
  ret double %wide
}

; EXPECT: half_lanes(3) == 90
define i32 @half_lanes(i16 %number) {
  %lanes = insertelement <4 x i16> <i16 1, i16 2, i16 poison, i16 4>, i16 %number, i32 2
  %halves = sitofp <4 x i16> %lanes to <4 x half>
  %squares = fmul <4 x half> %halves, %halves
  %tripled = call <4 x half> @llvm.fma.v4f16(<4 x half> %squares, <4 x half> splat (half 2.0), <4 x half> %squares)
  %sum = call half @llvm.vector.reduce.fadd.v4f16(half 0.0, <4 x half> %tripled)
  %whole = fptoui half %sum to i32
  ret i32 %whole
}

; Through the nearest `float`, the second would land on the tie and round down.
; EXPECT: to_bfloat(257.0) == 256.0
; EXPECT: to_bfloat(257.00000001) == 258.0
; EXPECT: to_bfloat(-258.99999999) == -258.0
; EXPECT: to_bfloat(259.0) == 260.0
; EXPECT: to_bfloat(1e300) == inf
; EXPECT: to_bfloat(-1e-300) == -0.0
; EXPECT: to_bfloat(nan) == nan
define double @to_bfloat(double %wide) {
  %narrow = fptrunc double %wide to bfloat
  %again = fpext bfloat %narrow to double
  ret double %again
}

; One more than the tie between 2^62 and the next `bfloat`.
; EXPECT: through_bfloat(0x4040000000000001) == 0x4080000000000000
; EXPECT: through_bfloat(0x4040000000000000) == 0x4000000000000000
define i64 @through_bfloat(i64 %number) {
  %narrow = sitofp i64 %number to bfloat
  %again = fptosi bfloat %narrow to i64
  ret i64 %again
}

; EXPECT: bfloat_product(17, 17) == 288
; EXPECT: bfloat_product(-3, 5) == 0
define i32 @bfloat_product(i32 %a, i8 %b) {
  %x = sitofp i32 %a to bfloat
  %y = uitofp i8 %b to bfloat
  %product = fmul bfloat %x, %y
  %positive = call bfloat @llvm.maxnum.bf16(bfloat %product, bfloat 0.0)
  %whole = fptosi bfloat %positive to i32
  ret i32 %whole
}

declare <4 x half> @llvm.fma.v4f16(<4 x half>, <4 x half>, <4 x half>)
declare half @llvm.vector.reduce.fadd.v4f16(half, <4 x half>)
declare bfloat @llvm.maxnum.bf16(bfloat, bfloat)
