; A branch that may not reach skips over a jump. The products are more than the 32 KiB that `tbz` spans.
; FLAGS: -march=aarch64

@number = global i2048 3

; EXPECT: raise_if_odd(1) == 243
; EXPECT: raise_if_odd(2) == 3
; CHECK-LABEL: raise_if_odd:
; CHECK: tbnz w0, #0
; CHECK-NEXT: b .LBB
; CHECK-NEXT: .LBB
define i64 @raise_if_odd(i64 %n) {
  %bit = and i64 %n, 1
  %odd = icmp ne i64 %bit, 0
  br i1 %odd, label %raise, label %done, !prof !0
raise:
  %a = load volatile i2048, ptr @number
  %b = load volatile i2048, ptr @number
  %square = mul i2048 %a, %b
  %cube = mul i2048 %square, %b
  %fourth = mul i2048 %cube, %a
  %p = mul i2048 %fourth, %b
  store volatile i2048 %p, ptr @number
  br label %done
done:
  %r = load volatile i64, ptr @number
  ret i64 %r
}

!0 = !{!"branch_weights", i32 9, i32 1}
