; Operations whose result depends on the exact width of the type.

; EXPECT: leading_zeros(0x7000000000000001) == 34
; EXPECT: leading_zeros(0x0000000800000000) == 35
; EXPECT: leading_zeros(0x0000000400000000) == 0
define i64 @leading_zeros(i64 %x) {
  %a = trunc i64 %x to i35
  %count = call i35 @llvm.ctlz.i35(i35 %a, i1 false)
  %wide = zext i35 %count to i64
  ret i64 %wide
}

; EXPECT: trailing_zeros(0x0000010000000000) == 35
; EXPECT: trailing_zeros(48) == 4
define i64 @trailing_zeros(i64 %x) {
  %a = trunc i64 %x to i35
  %count = call i35 @llvm.cttz.i35(i35 %a, i1 false)
  %wide = zext i35 %count to i64
  ret i64 %wide
}

; EXPECT: ones(-1) == 59
define i64 @ones(i64 %x) {
  %a = trunc i64 %x to i59
  %count = call i59 @llvm.ctpop.i59(i59 %a)
  %wide = zext i59 %count to i64
  ret i64 %wide
}

; EXPECT: swap_bytes(0x1122334455667788) == 0xffff887766554433
define i64 @swap_bytes(i64 %x) {
  %a = trunc i64 %x to i48
  %swapped = call i48 @llvm.bswap.i48(i48 %a)
  %wide = sext i48 %swapped to i64
  ret i64 %wide
}

; EXPECT: rotate(0xff123456, 28) == 0x234561
; EXPECT: rotate(0xff123456, 24) == 0x123456
define i64 @rotate(i64 %x, i64 %y) {
  %a = trunc i64 %x to i24
  %by = trunc i64 %y to i24
  %rotated = call i24 @llvm.fshl.i24(i24 %a, i24 %a, i24 %by)
  %wide = zext i24 %rotated to i64
  ret i64 %wide
}

; EXPECT: saturate(7, 3) == 7
; EXPECT: saturate(8, 15) == -8
; EXPECT: saturate(18, 19) == 5
define i64 @saturate(i64 %x, i64 %y) {
  %a = trunc i64 %x to i4
  %b = trunc i64 %y to i4
  %sum = call i4 @llvm.sadd.sat.i4(i4 %a, i4 %b)
  %wide = sext i4 %sum to i64
  ret i64 %wide
}

; EXPECT: product_overflows(0x100000, 0x100000) == 1
; EXPECT: product_overflows(0x100000, 0xfffff) == 0
; EXPECT: product_overflows(0x100000000, 0x100000000) == 1
define i64 @product_overflows(i64 %x, i64 %y) {
  %a = trunc i64 %x to i40
  %b = trunc i64 %y to i40
  %pair = call { i40, i1 } @llvm.umul.with.overflow.i40(i40 %a, i40 %b)
  %overflow = extractvalue { i40, i1 } %pair, 1
  %wide = zext i1 %overflow to i64
  ret i64 %wide
}

declare i35 @llvm.ctlz.i35(i35, i1)
declare i35 @llvm.cttz.i35(i35, i1)
declare i59 @llvm.ctpop.i59(i59)
declare i48 @llvm.bswap.i48(i48)
declare i24 @llvm.fshl.i24(i24, i24, i24)
declare i4 @llvm.sadd.sat.i4(i4, i4)
declare { i40, i1 } @llvm.umul.with.overflow.i40(i40, i40)
