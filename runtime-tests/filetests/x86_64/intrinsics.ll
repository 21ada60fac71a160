; NO-INTERPRETER: it has no CPU's intrinsics
; FLAGS: -mcpu=x86-64-v2
target triple = "x86_64-unknown-linux-gnu"

declare <4 x i32> @llvm.x86.sse2.pmadd.wd(<8 x i16>, <8 x i16>)
declare <4 x i32> @llvm.x86.sse2.psrai.d(<4 x i32>, i32)
declare i32 @llvm.x86.sse41.ptestz(<2 x i64>, <2 x i64>)
declare i32 @llvm.x86.sse42.crc32.32.8(i32, i8)
declare i32 @llvm.x86.sse42.pcmpestri128(<16 x i8>, i32, <16 x i8>, i32, i8)

; EXPECT: pairs(1, 2, 3, 4, 5, 6, 7, 8) == 113
define i32 @pairs(<8 x i16> %a) {
  %sums = call <4 x i32> @llvm.x86.sse2.pmadd.wd(<8 x i16> %a, <8 x i16> %a)
  %r = extractelement <4 x i32> %sums, i32 3
  ret i32 %r
}

; EXPECT: any_amount(-64, 2) == -16
; EXPECT: any_amount(-64, 258) == -1
define i32 @any_amount(i32 %x, i32 %amount) {
  %vector = insertelement <4 x i32> zeroinitializer, i32 %x, i32 0
  %shifted = call <4 x i32> @llvm.x86.sse2.psrai.d(<4 x i32> %vector, i32 %amount)
  %r = extractelement <4 x i32> %shifted, i32 0
  ret i32 %r
}

; EXPECT: are_disjoint(1, 2, 2, 1) == 1
; EXPECT: are_disjoint(1, 2, 2, 3) == 0
define i32 @are_disjoint(<2 x i64> %a, <2 x i64> %b) {
  %r = tail call i32 @llvm.x86.sse41.ptestz(<2 x i64> %a, <2 x i64> %b)
  ret i32 %r
}

; Entry 128 of CRC-32C's table is its reversed polynomial, 0x82f63b78.
; EXPECT: checksum(0, -128) == -2097792136
define i32 @checksum(i32 %sum, i8 %byte) {
  %r = tail call i32 @llvm.x86.sse42.crc32.32.8(i32 %sum, i8 %byte)
  ret i32 %r
}

; EXPECT: find(30, 16) == 2
; EXPECT: find(30, 2) == 16
define i32 @find(i8 %byte, i32 %length) {
  %set = insertelement <16 x i8> zeroinitializer, i8 %byte, i32 0
  %text = bitcast <2 x i64> <i64 673059850, i64 0> to <16 x i8>
  %r = call i32 @llvm.x86.sse42.pcmpestri128(<16 x i8> %set, i32 1, <16 x i8> %text, i32 %length, i8 0)
  ret i32 %r
}
