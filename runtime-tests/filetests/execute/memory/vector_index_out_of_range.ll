; A lane index out of range gives poison. It must not read or write outside the vector.

; EXPECT: extract(2) == 30
; EXPECT: extract(0x100000000000) == -1
define i32 @extract(i64 %index) {
  %lane = extractelement <4 x i32> <i32 10, i32 20, i32 30, i32 40>, i64 %index
  %valid = icmp ult i64 %index, 4
  %result = select i1 %valid, i32 %lane, i32 -1
  ret i32 %result
}

; EXPECT: insert(1) == 1054
; EXPECT: insert(3) == 1000
; EXPECT: insert(5) == 1000
; EXPECT: insert(0x100000000000) == 1000
define i64 @insert(i64 %index) {
  %neighbour = alloca i64
  store volatile i64 1000, ptr %neighbour
  %changed = insertelement <3 x i64> <i64 1, i64 2, i64 3>, i64 50, i64 %index
  %valid = icmp ult i64 %index, 3
  %vector = select i1 %valid, <3 x i64> %changed, <3 x i64> zeroinitializer
  %sum = call i64 @llvm.vector.reduce.add.v3i64(<3 x i64> %vector)
  %kept = load volatile i64, ptr %neighbour
  %result = add i64 %sum, %kept
  ret i64 %result
}

declare i64 @llvm.vector.reduce.add.v3i64(<3 x i64>)
