; The carry into a step is an `i1`, unlike the other addends of the wide sum that the step is part of.
; EXPECT: constant_carry(-1, 0) == 1
; EXPECT: constant_carry(-2, 0) == 0
define i64 @constant_carry(i32 %a, i32 %b) {
  %wide_a = zext i32 %a to i64
  %wide_b = zext i32 %b to i64
  %step = call { i64, i1 } @minicc.add.carry.i64(i64 %wide_a, i64 0, i1 true)
  %next = extractvalue { i64, i1 } %step, 0
  %sum = add i64 %next, %wide_b
  %top = lshr i64 %sum, 32
  ret i64 %top
}

declare { i64, i1 } @minicc.add.carry.i64(i64, i64, i1)
