; Lanes that share a word in memory stay apart: one that is poison leaves the others alone.

; EXPECT: beside_poison(1) == 1
; EXPECT: beside_poison(0) == 0
define i32 @beside_poison(i32 %x) {
  %slot = alloca i8
  %bit = trunc i32 %x to i1
  %bits = insertelement <8 x i1> poison, i1 %bit, i32 1
  store volatile <8 x i1> %bits, ptr %slot
  %back = load volatile <8 x i1>, ptr %slot
  %lane = extractelement <8 x i1> %back, i32 1
  %r = zext i1 %lane to i32
  ret i32 %r
}

; EXPECT: nibbles(5) == 5
define i32 @nibbles(i32 %x) {
  %slot = alloca i16
  %nibble = trunc i32 %x to i4
  %lanes = insertelement <4 x i4> <i4 1, i4 2, i4 poison, i4 4>, i4 %nibble, i32 3
  store volatile <4 x i4> %lanes, ptr %slot
  %back = load volatile <4 x i4>, ptr %slot
  %lane = extractelement <4 x i4> %back, i32 3
  %r = zext i4 %lane to i32
  ret i32 %r
}

; The mask takes three registers, of which the last is all poison.
; EXPECT: poison_register(1, 2, 2, 2) == 1
; EXPECT: poison_register(2, 2, 2, 2) == 0
define i32 @poison_register(<2 x i64> %a, <2 x i64> %b) {
  %slot = alloca i8
  %less = icmp slt <2 x i64> %a, %b
  %bits = shufflevector <2 x i1> %less, <2 x i1> poison, <6 x i32> <i32 1, i32 0, i32 0, i32 1, i32 poison, i32 poison>
  store volatile <6 x i1> %bits, ptr %slot
  %back = load volatile <6 x i1>, ptr %slot
  %lane = extractelement <6 x i1> %back, i32 2
  %r = zext i1 %lane to i32
  ret i32 %r
}
