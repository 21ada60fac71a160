; Switches whose edges repeat and carry phis, in the shapes that become tables, bit tests and search trees.

; EXPECT: repeated(-3) == -3
; EXPECT: repeated(-2) == 10
; EXPECT: repeated(1) == 10
; EXPECT: repeated(2) == 30
; EXPECT: repeated(3) == 3
; EXPECT: repeated(4) == 20
; EXPECT: repeated(5) == 5
define i32 @repeated(i32 %x) {
entry:
  switch i32 %x, label %done [
    i32 -2, label %a
    i32 -1, label %b
    i32 0, label %done
    i32 1, label %a
    i32 2, label %c
    i32 3, label %done
    i32 4, label %d
  ]
a:
  %from = phi i32 [ 10, %entry ], [ 10, %entry ], [ 20, %d ]
  br label %done
b:
  br label %done
c:
  br label %b
d:
  br label %a
done:
  %result = phi i32 [ %x, %entry ], [ %x, %entry ], [ %x, %entry ], [ %from, %a ], [ 30, %b ]
  ret i32 %result
}

; 73 is 9 modulo 64, which is all that `bt` looks at.
; EXPECT: is_space(32) == 1
; EXPECT: is_space(11) == 0
; EXPECT: is_space(73) == 0
; EXPECT: is_space(-55) == 0
define i32 @is_space(i32 %c) {
  switch i32 %c, label %no [ i32 9, label %yes  i32 10, label %yes  i32 13, label %yes  i32 32, label %yes ]
yes:
  ret i32 1
no:
  ret i32 0
}

; EXPECT: sparse(0x8000000000000000) == 1
; EXPECT: sparse(0x7fffffffffffffff) == 2
; EXPECT: sparse(0x100000000) == 3
; EXPECT: sparse(0x80000000) == 4
; EXPECT: sparse(-2147483648) == 0
; EXPECT: sparse(0) == 0
define i32 @sparse(i64 %x) {
  switch i64 %x, label %other [
    i64 -9223372036854775808, label %a
    i64 9223372036854775807, label %b
    i64 4294967296, label %c
    i64 2147483648, label %d
    i64 -1, label %a
  ]
a:
  ret i32 1
b:
  ret i32 2
c:
  ret i32 3
d:
  ret i32 4
other:
  ret i32 0
}

; EXPECT: wide(1) == 11
; EXPECT: wide(2) == 12
define i32 @wide(i64 %x) {
  %low = zext i64 %x to i128
  %high = shl i128 %low, 64
  switch i128 %high, label %other [ i128 0, label %zero  i128 2, label %zero  i128 18446744073709551616, label %one ]
zero:
  ret i32 10
one:
  ret i32 11
other:
  ret i32 12
}
