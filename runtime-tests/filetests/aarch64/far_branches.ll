; A branch that may not reach skips over a jump. The product is more than the 32 KiB that `tbz` spans.
; FLAGS: -march=aarch64

@number = global i4096 3

; EXPECT: square_if_odd(1) == 9
; EXPECT: square_if_odd(2) == 3
; CHECK-LABEL: square_if_odd:
; CHECK: tbnz w0, #0
; CHECK-NEXT: b .LBB
; CHECK-NEXT: .LBB
define i64 @square_if_odd(i64 %n) {
  %bit = and i64 %n, 1
  %odd = icmp ne i64 %bit, 0
  br i1 %odd, label %square, label %done, !prof !0
square:
  %a = load volatile i4096, ptr @number
  %b = load volatile i4096, ptr @number
  %p = mul i4096 %a, %b
  store volatile i4096 %p, ptr @number
  br label %done
done:
  %r = load volatile i64, ptr @number
  ret i64 %r
}

!0 = !{!"branch_weights", i32 9, i32 1}
