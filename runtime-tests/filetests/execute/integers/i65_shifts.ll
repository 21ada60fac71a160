; The upper word of an `i65` holds one bit, and the rest of it must not be shifted in.

; EXPECT: logical(-2, 0) == -2
; EXPECT: logical(-2, 2) == 0x7fffffffffffffff
; EXPECT: logical(-2, 64) == 1
define i64 @logical(i64 %x, i64 %y) {
  %a = sext i64 %x to i65
  %by = zext i64 %y to i65
  %shifted = lshr i65 %a, %by
  %low = trunc i65 %shifted to i64
  ret i64 %low
}

; EXPECT: arithmetic(0x8000000000000001, 2) == 0xc000000000000000
; EXPECT: arithmetic(0x8000000000000001, 64) == -1
; EXPECT: arithmetic(0x4000000000000001, 63) == 1
define i64 @arithmetic(i64 %x, i64 %y) {
  %a = zext i64 %x to i65
  %doubled = add i65 %a, %a
  %by = zext i64 %y to i65
  %shifted = ashr i65 %doubled, %by
  %low = trunc i65 %shifted to i64
  ret i64 %low
}

; EXPECT: left_and_back(-1, 8) == 0x1ffffffffffffff0
; EXPECT: left_and_back(7, 64) == 0x1000000000000000
define i64 @left_and_back(i64 %x, i64 %y) {
  %a = zext i64 %x to i65
  %by = zext i64 %y to i65
  %left = shl i65 %a, %by
  %back = lshr i65 %left, 4
  %low = trunc i65 %back to i64
  ret i64 %low
}
