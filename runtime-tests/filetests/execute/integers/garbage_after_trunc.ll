; A truncation leaves the upper bits of its register as they were, so whatever reads them must extend first.

; EXPECT: compare(0x1205, 0x0106) == 11
; EXPECT: compare(0x0080, 0x7f01) == 10
; EXPECT: compare(0x1105, 0x2205) == 100
define i64 @compare(i64 %x, i64 %y) {
  %a = trunc i64 %x to i8
  %b = trunc i64 %y to i8
  %below = icmp ult i8 %a, %b
  %less = icmp slt i8 %a, %b
  %equal = icmp eq i8 %a, %b
  %ones = zext i1 %below to i64
  %tens = select i1 %less, i64 10, i64 0
  %hundreds = select i1 %equal, i64 100, i64 0
  %sum = add i64 %ones, %tens
  %all = add i64 %sum, %hundreds
  ret i64 %all
}

; EXPECT: shift_right(0x55558010, 0x7770004) == -134150143
; EXPECT: shift_right(0xffff7010, 0x1000f) == 0
define i32 @shift_right(i64 %x, i64 %y) {
  %a = trunc i64 %x to i16
  %by = trunc i64 %y to i16
  %logical = lshr i16 %a, %by
  %arithmetic = ashr i16 %a, %by
  %low = zext i16 %logical to i32
  %wide = zext i16 %arithmetic to i32
  %high = shl i32 %wide, 16
  %both = or i32 %high, %low
  ret i32 %both
}

; EXPECT: divide(0x12f1, 0x3404) == -50201284
; EXPECT: divide(0xff64, 0x01f9) == 0x264f200
define i32 @divide(i64 %x, i64 %y) {
  %a = trunc i64 %x to i8
  %b = trunc i64 %y to i8
  %udiv = udiv i8 %a, %b
  %sdiv = sdiv i8 %a, %b
  %urem = urem i8 %a, %b
  %srem = srem i8 %a, %b
  %v0 = insertelement <4 x i8> poison, i8 %udiv, i32 0
  %v1 = insertelement <4 x i8> %v0, i8 %sdiv, i32 1
  %v2 = insertelement <4 x i8> %v1, i8 %urem, i32 2
  %v3 = insertelement <4 x i8> %v2, i8 %srem, i32 3
  %all = bitcast <4 x i8> %v3 to i32
  ret i32 %all
}

; EXPECT: dispatch(0x4402) == 47
; EXPECT: dispatch(0x01ff) == 10
; EXPECT: dispatch(0x0107) == -1
define i32 @dispatch(i64 %x) {
  %a = trunc i64 %x to i8
  switch i8 %a, label %other [ i8 -1, label %m  i8 0, label %p  i8 1, label %q  i8 2, label %r  i8 3, label %s ]
m:
  ret i32 10
p:
  ret i32 20
q:
  ret i32 35
r:
  ret i32 47
s:
  ret i32 51
other:
  ret i32 -1
}

; EXPECT: branch(2) == 0
; EXPECT: branch(3) == 1
define i32 @branch(i64 %x) {
  %bit = trunc i64 %x to i1
  br i1 %bit, label %odd, label %even
odd:
  ret i32 1
even:
  %mask = sext i1 %bit to i32
  ret i32 %mask
}

; EXPECT: to_float(0x12345678fffffffe) == -8589934588.0
define double @to_float(i64 %x) {
  %word = trunc i64 %x to i32
  %byte = trunc i64 %x to i8
  %unsigned = uitofp i32 %word to double
  %signed = sitofp i8 %byte to double
  %product = fmul double %unsigned, %signed
  ret double %product
}

@table = constant [4 x i32] [i32 5, i32 6, i32 7, i32 8]

; EXPECT: index(0x7700000000ffffff) == 6
define i32 @index(i64 %x) {
  %i = trunc i64 %x to i16
  %at = getelementptr i32, ptr getelementptr (i32, ptr @table, i64 2), i16 %i
  %value = load i32, ptr %at
  ret i32 %value
}
