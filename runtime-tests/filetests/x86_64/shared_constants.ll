; A constant is made once for its users in a block or a loop, and made anew rather than kept across a call.

declare void @elsewhere()

; CHECK-LABEL: in_one_block:
; CHECK-COUNT-1: movabsq
; CHECK: retq
define void @in_one_block(ptr %p, ptr %q) {
  store volatile i64 81985529216486895, ptr %p
  store volatile i64 81985529216486895, ptr %q
  ret void
}

; CHECK-LABEL: around_a_call:
; CHECK: movabsq
; CHECK: callq elsewhere
; CHECK-NEXT: movabsq
define void @around_a_call(ptr %p) {
  store volatile i64 81985529216486895, ptr %p
  call void @elsewhere()
  store volatile i64 81985529216486895, ptr %p
  ret void
}

; CHECK-LABEL: in_a_loop:
; CHECK: movabsq
; CHECK: .p2align
; CHECK-NOT: movabsq
define void @in_a_loop(ptr %p) {
  br label %loop
loop:
  store volatile i64 81985529216486895, ptr %p
  %again = load volatile i1, ptr %p
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: seldom_in_a_loop:
; CHECK-NOT: movabsq
; CHECK: .p2align
; CHECK: movabsq
define void @seldom_in_a_loop(ptr %p) {
  br label %loop
loop:
  %is_odd = load volatile i1, ptr %p
  br i1 %is_odd, label %odd, label %next, !prof !0
odd:
  store volatile i64 81985529216486895, ptr %p
  br label %next
next:
  %again = load volatile i1, ptr %p
  br i1 %again, label %loop, label %done
done:
  ret void
}

!0 = !{!"branch_weights", i32 1, i32 2000}

; CHECK-LABEL: scale_in_a_loop:
; CHECK: (%rip), %xmm
; CHECK: .p2align
; CHECK: mulps %xmm
define void @scale_in_a_loop(ptr %p, ptr %end) {
entry:
  br label %loop
loop:
  %at = phi ptr [ %p, %entry ], [ %next, %loop ]
  %old = load <4 x float>, ptr %at, align 4
  %new = fmul <4 x float> %old, <float 3.0, float 5.0, float 7.0, float 9.0>
  store <4 x float> %new, ptr %at, align 4
  %next = getelementptr i8, ptr %at, i64 16
  %done = icmp eq ptr %next, %end
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
