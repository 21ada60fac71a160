; A shift by a splat is one instruction on every CPU, but a splat that lives across `setjmp` comes back as any vector.

declare i32 @_setjmp(ptr) returns_twice

@buffer = global [64 x i64] zeroinitializer, align 16
@lanes = global <8 x i16> <i16 1, i16 2, i16 3, i16 4, i16 5, i16 6, i16 7, i16 8>

; EXPECT: shift_twice(2) == 128
define i16 @shift_twice(i16 %amount) {
  %first = insertelement <8 x i16> poison, i16 %amount, i64 0
  %splat = shufflevector <8 x i16> %first, <8 x i16> poison, <8 x i32> zeroinitializer
  %before = load volatile <8 x i16>, ptr @lanes
  %once = shl <8 x i16> %before, %splat
  %code = call i32 @_setjmp(ptr @buffer)
  %twice = shl <8 x i16> %once, %splat
  store volatile <8 x i16> %twice, ptr @lanes
  %last = extractelement <8 x i16> %twice, i64 7
  ret i16 %last
}
