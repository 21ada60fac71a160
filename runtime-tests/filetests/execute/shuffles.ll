; Shuffles of 32- and 64-bit lanes. Each function gives its result's lanes as the digits of a number.

define i32 @digits(<4 x i32> %v) {
  %scaled = mul <4 x i32> %v, <i32 1000, i32 100, i32 10, i32 1>
  %r = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %scaled)
  ret i32 %r
}

; EXPECT: one_source(1, 2, 3, 4, 5, 6, 7, 8) == 8576
define i32 @one_source(<4 x i32> %a, <4 x i32> %b) {
  %v = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 7, i32 4, i32 6, i32 5>
  %r = call i32 @digits(<4 x i32> %v)
  ret i32 %r
}

; EXPECT: by_halves(1, 2, 3, 4, 5, 6, 7, 8) == 7641
define i32 @by_halves(<4 x i32> %a, <4 x i32> %b) {
  %v = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 6, i32 5, i32 3, i32 0>
  %r = call i32 @digits(<4 x i32> %v)
  ret i32 %r
}

; EXPECT: interleaved(1, 2, 3, 4, 5, 6, 7, 8) == 2853
define i32 @interleaved(<4 x i32> %a, <4 x i32> %b) {
  %v = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 1, i32 7, i32 4, i32 2>
  %r = call i32 @digits(<4 x i32> %v)
  ret i32 %r
}

; EXPECT: with_gaps(1, 2, 3, 4) == 4900
define i32 @with_gaps(<4 x i32> %a) {
  %v = shufflevector <4 x i32> %a, <4 x i32> splat (i32 9), <4 x i32> <i32 poison, i32 5, i32 3, i32 poison>
  %filled = shufflevector <4 x i32> zeroinitializer, <4 x i32> %v, <4 x i32> <i32 6, i32 5, i32 0, i32 1>
  %r = call i32 @digits(<4 x i32> %filled)
  ret i32 %r
}

; EXPECT: wide_lanes(0x200000001, 0x400000003, 0x600000005, 0x800000007) == 7812
define i32 @wide_lanes(<2 x i64> %a, <2 x i64> %b) {
  %pairs = shufflevector <2 x i64> %a, <2 x i64> %b, <2 x i32> <i32 3, i32 0>
  %v = bitcast <2 x i64> %pairs to <4 x i32>
  %r = call i32 @digits(<4 x i32> %v)
  ret i32 %r
}
