; Arithmetic on a pair of words. Each result is folded to one word in a way that depends on both.

define internal i128 @pair(i64 %high, i64 %low) noinline {
  %h = zext i64 %high to i128
  %l = zext i64 %low to i128
  %shifted = shl i128 %h, 64
  %both = or i128 %shifted, %l
  ret i128 %both
}

define internal i64 @fold(i128 %x) noinline {
  %low = trunc i128 %x to i64
  %upper = lshr i128 %x, 64
  %high = trunc i128 %upper to i64
  %scaled = mul i64 %high, 1000003
  %both = add i64 %scaled, %low
  ret i64 %both
}

; EXPECT: carries(1, -1, 2, 1) == -8000024
; EXPECT: carries(5, 0, -3, -7) == -29000136
define i64 @carries(i64 %ah, i64 %al, i64 %bh, i64 %bl) {
  %a = call i128 @pair(i64 %ah, i64 %al)
  %b = call i128 @pair(i64 %bh, i64 %bl)
  %sum = add i128 %a, %b
  %difference = sub i128 %a, %b
  %product = mul i128 %sum, %difference
  %result = call i64 @fold(i128 %product)
  ret i64 %result
}

; EXPECT: divides(-9, 12345, 0, 1000) == 0xe95b4677b3a74be0
; EXPECT: divides(0x7000000000000000, 1, 3, -1) == 0x3800000000000001
define i64 @divides(i64 %ah, i64 %al, i64 %bh, i64 %bl) {
  %a = call i128 @pair(i64 %ah, i64 %al)
  %b = call i128 @pair(i64 %bh, i64 %bl)
  %udiv = udiv i128 %a, %b
  %sdiv = sdiv i128 %a, %b
  %urem = urem i128 %a, %b
  %srem = srem i128 %a, %b
  %unsigned = add i128 %udiv, %urem
  %signed = xor i128 %sdiv, %srem
  %all = mul i128 %unsigned, %signed
  %result = call i64 @fold(i128 %all)
  ret i64 %result
}

; EXPECT: shifts(-5, 77, 0) == -774996319
; EXPECT: shifts(-5, 77, 63) == 18000154
; EXPECT: shifts(-5, 77, 64) == 72000241
; EXPECT: shifts(-5, 77, 127) == 0x7ffffffffff0bdbc
define i64 @shifts(i64 %high, i64 %low, i64 %amount) {
  %a = call i128 @pair(i64 %high, i64 %low)
  %by = zext i64 %amount to i128
  %shl = shl i128 %a, %by
  %lshr = lshr i128 %a, %by
  %ashr = ashr i128 %a, %by
  %right = mul i128 %lshr, %ashr
  %all = add i128 %shl, %right
  %result = call i64 @fold(i128 %all)
  ret i64 %result
}

; The low words always compare as unsigned.
; EXPECT: compares(1, 1, 1, -1) == 11
; EXPECT: compares(-1, 0, 0, 0) == 10
; EXPECT: compares(4, 4, 4, 4) == 1
define i64 @compares(i64 %ah, i64 %al, i64 %bh, i64 %bl) {
  %a = call i128 @pair(i64 %ah, i64 %al)
  %b = call i128 @pair(i64 %bh, i64 %bl)
  %less = icmp slt i128 %a, %b
  %at_most = icmp ule i128 %a, %b
  %tens = select i1 %less, i64 10, i64 0
  %ones = zext i1 %at_most to i64
  %both = add i64 %tens, %ones
  ret i64 %both
}

; EXPECT: through_float(-3, 5) == -3000009
define i64 @through_float(i64 %high, i64 %low) {
  %a = call i128 @pair(i64 %high, i64 %low)
  %float = sitofp i128 %a to double
  %back = fptosi double %float to i128
  %result = call i64 @fold(i128 %back)
  ret i64 %result
}
