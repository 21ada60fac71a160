; Constant expressions in initializers and as operands, and the layout of the data that they point into.

%record = type { i8, i32, <{ i8, i64 }>, [2 x i16], double }

@record = global %record { i8 1, i32 2, <{ i8, i64 }> <{ i8 3, i64 4 }>, [2 x i16] [i16 5, i16 -6], double 7.5 }
@field = global ptr getelementptr (%record, ptr @record, i64 0, i32 3, i64 1)
@address = global i64 add (i64 ptrtoint (ptr @record to i64), i64 9)
@unaligned = global <{ i8, ptr }> <{ i8 0, ptr getelementptr (i8, ptr @record, i64 -100) }>
@number = global ptr inttoptr (i64 1234 to ptr)
@size = global i64 ptrtoint (ptr getelementptr (%record, ptr null, i64 1) to i64)

; EXPECT: through_pointer() == -6
define i64 @through_pointer() {
  %at = load ptr, ptr @field
  %value = load i16, ptr %at
  %wide = sext i16 %value to i64
  ret i64 %wide
}

; EXPECT: address_as_integer() == 9
define i64 @address_as_integer() {
  %address = load i64, ptr @address
  %offset = sub i64 %address, ptrtoint (ptr @record to i64)
  ret i64 %offset
}

; EXPECT: negative_offset() == 4
define i64 @negative_offset() {
  %before = load ptr, ptr getelementptr (i8, ptr @unaligned, i64 1), align 1
  %at = getelementptr i8, ptr %before, i64 109
  %value = load i64, ptr %at, align 1
  ret i64 %value
}

; EXPECT: plain_numbers() == 1266
define i64 @plain_numbers() {
  %pointer = load ptr, ptr @number
  %number = ptrtoint ptr %pointer to i64
  %size = load i64, ptr @size
  %sum = add i64 %number, %size
  ret i64 %sum
}

; The expression of a phi is computed on its edge, and this offset does not fit in a displacement.
; EXPECT: in_phi(0) == 1
; EXPECT: in_phi(1) == 5000000000
define i64 @in_phi(i64 %x) {
entry:
  %far = trunc i64 %x to i1
  br i1 %far, label %other, label %done
other:
  br label %done
done:
  %address = phi i64 [ xor (i64 ptrtoint (ptr @record to i64), i64 1), %entry ],
      [ ptrtoint (ptr getelementptr (i8, ptr @record, i64 5000000000) to i64), %other ]
  %offset = sub i64 %address, ptrtoint (ptr @record to i64)
  ret i64 %offset
}
