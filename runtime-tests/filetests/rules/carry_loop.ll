; A loop over limbs keeps its carry in the flag, and so counts with `lea` and `dec`.

; EXPECT: sum_of_limbs(1) == 1
; EXPECT: sum_of_limbs(3) == 1
; EXPECT: sum_of_limbs(4) == 0
; CHECK-LABEL: add_limbs:
; CHECK: .p2align 4
; CHECK-NOT: {{set|bt|cmp}}
; CHECK: adcq
; CHECK-NOT: {{set|bt|cmp}}
; CHECK: leaq 1(
; CHECK-NEXT: decq
; CHECK-NEXT: jne
; CHECK-NEXT: setb

; RUN: --emit=combined
; CHECK: phi i1
; CHECK: @minicc.add.carry

; RUN: --emit=combined
; COSTS: add.carry.i64.latency = 20
; CHECK-NOT: phi i1
define i64 @add_limbs(ptr %a, ptr %b, i64 %count) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %carry = phi i64 [0, %entry], [%out, %loop]
  %at.a = getelementptr i64, ptr %a, i64 %i
  %at.b = getelementptr i64, ptr %b, i64 %i
  %x = load i64, ptr %at.a
  %y = load i64, ptr %at.b
  %partial = add i64 %x, %y
  %sum = add i64 %partial, %carry
  %first = icmp ult i64 %partial, %x
  %second = icmp ult i64 %sum, %partial
  %either = or i1 %first, %second
  %out = zext i1 %either to i64
  store i64 %sum, ptr %at.a
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret i64 %out
}

@ones = global [4 x i64] [i64 -1, i64 -1, i64 -1, i64 0]
@one = constant [4 x i64] [i64 1, i64 0, i64 0, i64 0]

define i64 @sum_of_limbs(i64 %count) {
  %carry = call i64 @add_limbs(ptr @ones, ptr @one, i64 %count)
  ret i64 %carry
}
