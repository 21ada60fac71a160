; A stack object that is accessed at constant offsets is split, however the accesses overlap.

; FLAGS: -O3
; EXPECT: copied_twice(3, 4) == 7
; EXPECT: overlapping(0x1122334455667788, -1) == 0x112233ffff667788
; EXPECT: punned(1.0) == 1072693248
; EXPECT: filled(1) == 16843009
; EXPECT: lanes(5, 6) == 11
; EXPECT: larger(3, 9) == 9
; EXPECT: indexed(1) == 8
; EXPECT: shifted_within(7) == 7

; RUN: --emit=ir
; CHECK-LABEL: @copied_twice(
; CHECK-NOT: alloca
; CHECK: add i32
define i32 @copied_twice(i32 %x, i32 %y) {
  %c = alloca [40 x i32]
  %b = alloca [40 x i32]
  %a = alloca [40 x i32]
  store i32 %x, ptr %a
  %a.last = getelementptr i32, ptr %a, i64 39
  store i32 %y, ptr %a.last
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 160, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %c, ptr %b, i64 160, i1 false)
  %first = load i32, ptr %c
  %c.last = getelementptr i32, ptr %c, i64 39
  %last = load i32, ptr %c.last
  %sum = add i32 %first, %last
  ret i32 %sum
}

; CHECK-LABEL: @overlapping(
; CHECK-NOT: alloca
define i64 @overlapping(i64 %whole, i16 %part) {
  %v = alloca i64
  store i64 %whole, ptr %v
  %middle = getelementptr i8, ptr %v, i64 3
  store i16 %part, ptr %middle, align 1
  %mixed = load i64, ptr %v
  ret i64 %mixed
}

; CHECK-LABEL: @punned(
; CHECK-NOT: alloca
; CHECK: bitcast double
define i32 @punned(double %x) {
  %v = alloca double
  store double %x, ptr %v
  %upper = getelementptr i8, ptr %v, i64 4
  %bits = load i32, ptr %upper
  ret i32 %bits
}

; CHECK-LABEL: @filled(
; CHECK-NOT: memset
define i32 @filled(i8 %byte) {
  %v = alloca [100 x i32]
  call void @llvm.memset.p0.i64(ptr %v, i8 %byte, i64 400, i1 false)
  %one = getelementptr i32, ptr %v, i64 50
  %word = load i32, ptr %one
  ret i32 %word
}

; A lane that is never written does not spoil the others.
; CHECK-LABEL: @lanes(
; CHECK-NOT: alloca
define i32 @lanes(i32 %x, i32 %y) {
  %v = alloca <4 x i32>
  %some = insertelement <4 x i32> poison, i32 %x, i32 0
  store <4 x i32> %some, ptr %v
  %third = getelementptr i32, ptr %v, i64 2
  store i32 %y, ptr %third
  %all = load <4 x i32>, ptr %v
  %a = extractelement <4 x i32> %all, i32 0
  %b = extractelement <4 x i32> %all, i32 2
  %sum = add i32 %a, %b
  ret i32 %sum
}

; CHECK-LABEL: @larger(
; CHECK-NOT: alloca
define i32 @larger(i32 %x, i32 %y) {
  %a = alloca i32
  %b = alloca i32
  store i32 %x, ptr %a
  store i32 %y, ptr %b
  %less = icmp slt i32 %x, %y
  %either = select i1 %less, ptr %b, ptr %a
  %result = load i32, ptr %either
  ret i32 %result
}

; CHECK-LABEL: @indexed(
; CHECK: alloca
define i32 @indexed(i64 %i) {
  %v = alloca [2 x i32]
  store i32 7, ptr %v
  %second = getelementptr i32, ptr %v, i64 1
  store i32 8, ptr %second
  %either = getelementptr i32, ptr %v, i64 %i
  %result = load i32, ptr %either
  ret i32 %result
}

define i32 @shifted_within(i32 %x) {
  %v = alloca [3 x i32]
  store i32 1, ptr %v
  %second = getelementptr i32, ptr %v, i64 1
  store i32 %x, ptr %second
  call void @llvm.memmove.p0.p0.i64(ptr %second, ptr %v, i64 8, i1 false)
  %third = getelementptr i32, ptr %v, i64 2
  %result = load i32, ptr %third
  ret i32 %result
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
