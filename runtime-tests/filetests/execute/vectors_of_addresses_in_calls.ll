; Constant addresses in a vector that is passed in several registers, and a pointer that is passed as a vector.
@table = global [4 x i64] [i64 10, i64 20, i64 30, i64 40]

define internal i64 @last(<4 x ptr> %pointers, <1 x ptr> %one) noinline {
  %pointer = extractelement <4 x ptr> %pointers, i32 3
  %other = extractelement <1 x ptr> %one, i32 0
  %a = load i64, ptr %pointer
  %b = load i64, ptr %other
  %sum = add i64 %a, %b
  ret i64 %sum
}

; EXPECT: passes() == 40
define i64 @passes() {
  %sum = call i64 @last(<4 x ptr> <ptr null, ptr @table, ptr undef, ptr getelementptr (i64, ptr @table, i64 2)>, <1 x ptr> <ptr @table>)
  ret i64 %sum
}
