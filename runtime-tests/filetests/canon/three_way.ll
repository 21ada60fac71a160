; EXPECT: at_most(-1, 0) == 0
; EXPECT: at_most(4, 4) == 1
; EXPECT: at_most(3, 4) == 1
; EXPECT: three_ways(-1, 0) == 10
; EXPECT: three_ways(5, 5) == 20
; EXPECT: three_ways(6, 5) == 30
; EXPECT: two_ways(1, 2) == 7
; EXPECT: two_ways(2, 2) == 8
; EXPECT: two_ways(3, 2) == 7
; RUN: --emit=ir

; CHECK-LABEL: @at_most(
; CHECK-NOT: ucmp
; CHECK: icmp ule i32 %a, %b
define i32 @at_most(i32 %a, i32 %b) {
  %order = call i8 @llvm.ucmp.i8.i32(i32 %a, i32 %b)
  %holds = icmp ne i8 %order, 1
  %result = zext i1 %holds to i32
  ret i32 %result
}

; CHECK-LABEL: @three_ways(
; CHECK-NOT: scmp
; CHECK: icmp sgt i32 %a, %b
; CHECK: icmp eq i32 %a, %b
define i32 @three_ways(i32 %a, i32 %b) {
entry:
  %order = call i8 @llvm.scmp.i8.i32(i32 %a, i32 %b)
  switch i8 %order, label %greater [ i8 -1, label %done  i8 0, label %equal ]
equal:
  ret i32 20
greater:
  br label %done
done:
  %result = phi i32 [ 10, %entry ], [ 30, %greater ]
  ret i32 %result
}

; CHECK-LABEL: @two_ways(
; CHECK-COUNT-1: icmp
define i32 @two_ways(i32 %a, i32 %b) {
  %order = call i8 @llvm.scmp.i8.i32(i32 %a, i32 %b)
  switch i8 %order, label %different [ i8 0, label %equal  i8 2, label %equal ]
equal:
  ret i32 8
different:
  ret i32 7
}

; CHECK-LABEL: @against_a_variable(
; CHECK: scmp
define i1 @against_a_variable(i32 %a, i32 %b, i8 %wanted) {
  %order = call i8 @llvm.scmp.i8.i32(i32 %a, i32 %b)
  %holds = icmp eq i8 %order, %wanted
  ret i1 %holds
}

declare i8 @llvm.ucmp.i8.i32(i32, i32)
declare i8 @llvm.scmp.i8.i32(i32, i32)
