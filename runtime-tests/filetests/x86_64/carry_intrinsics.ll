; Any byte but zero is a carry.
; EXPECT: add(2, -1, 5) == 105
; EXPECT: add(0, 3, 5) == 8
define i64 @add(i8 %carry, i64 %a, i64 %b) {
  %both = call { i8, i64 } @llvm.x86.addcarry.64(i8 %carry, i64 %a, i64 %b)
  %out = extractvalue { i8, i64 } %both, 0
  %sum = extractvalue { i8, i64 } %both, 1
  %wide = zext i8 %out to i64
  %hundreds = mul i64 %wide, 100
  %result = add i64 %sum, %hundreds
  ret i64 %result
}

; EXPECT: borrows(1, 5, 5) == 1
; EXPECT: borrows(0, 5, 5) == 0
define i8 @borrows(i8 %borrow, i32 %a, i32 %b) {
  %both = call { i8, i32 } @llvm.x86.subborrow.32(i8 %borrow, i32 %a, i32 %b)
  %out = extractvalue { i8, i32 } %both, 0
  ret i8 %out
}

declare { i8, i64 } @llvm.x86.addcarry.64(i8, i64, i64)
declare { i8, i32 } @llvm.x86.subborrow.32(i8, i32, i32)
