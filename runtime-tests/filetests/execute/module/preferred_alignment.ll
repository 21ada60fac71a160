; A variable that names no alignment gets LLVM's preferred one, on which `opt` bases the alignments of its accesses.

@before_table = global i8 1
@table = global [8 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8]
@before_pair = global i8 1
@pair = global { i8, i8 } { i8 1, i8 2 }

; EXPECT: last_difference(10, 20, 30, 40) == 36
define i32 @last_difference(<4 x i32> %a) {
  %loaded = load <4 x i32>, ptr @table, align 16
  %differences = sub <4 x i32> %a, %loaded
  %r = extractelement <4 x i32> %differences, i32 3
  ret i32 %r
}

; EXPECT: misalignment() == 0
define i64 @misalignment() {
  %slot = alloca ptr
  store volatile ptr @pair, ptr %slot
  %address = load volatile i64, ptr %slot
  %r = and i64 %address, 7
  ret i64 %r
}
