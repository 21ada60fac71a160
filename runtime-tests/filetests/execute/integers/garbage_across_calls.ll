; Without `zeroext` or `signext`, a narrow argument or result says nothing about the rest of its register.

define i64 @takes_plain(i8 %byte, i1 %flag, i32 %word) noinline {
  %a = zext i8 %byte to i64
  %b = select i1 %flag, i64 1000, i64 0
  %c = zext i32 %word to i64
  %ab = add i64 %a, %b
  %abc = add i64 %ab, %c
  ret i64 %abc
}

; EXPECT: arguments(0x7fffffff00000182) == 516
define i64 @arguments(i64 %x) {
  %byte = trunc i64 %x to i8
  %flag = trunc i64 %x to i1
  %word = trunc i64 %x to i32
  %sum = call i64 @takes_plain(i8 %byte, i1 %flag, i32 %word)
  ret i64 %sum
}

define i64 @takes_extended(i8 zeroext %byte, i16 signext %half, i1 zeroext %flag) noinline {
  %a = zext i8 %byte to i64
  %b = sext i16 %half to i64
  %c = zext i1 %flag to i64
  %ab = mul i64 %a, %b
  %abc = add i64 %ab, %c
  ret i64 %abc
}

; EXPECT: extended_arguments(0x123456789abcdef3) == -2056022
define i64 @extended_arguments(i64 %x) {
  %byte = trunc i64 %x to i8
  %half = trunc i64 %x to i16
  %flag = trunc i64 %x to i1
  %sum = call i64 @takes_extended(i8 zeroext %byte, i16 signext %half, i1 zeroext %flag)
  ret i64 %sum
}

define i16 @narrow(i64 %x) noinline {
  %half = trunc i64 %x to i16
  ret i16 %half
}

; EXPECT: result(0x1234567800018001) == 32769
define i64 @result(i64 %x) {
  %half = call i16 @narrow(i64 %x)
  %wide = zext i16 %half to i64
  ret i64 %wide
}

define signext i16 @extends_result(i64 %x) noinline {
  %half = tail call i16 @narrow(i64 %x)
  ret i16 %half
}

; EXPECT: extended_result(0x1234567800018001) == -32767
define i64 @extended_result(i64 %x) {
  %half = call signext i16 @extends_result(i64 %x)
  %wide = sext i16 %half to i64
  ret i64 %wide
}
