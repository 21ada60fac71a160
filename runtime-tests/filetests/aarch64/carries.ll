; Carries and borrows stay in the flag. A borrow is a clear carry flag.
; FLAGS: -march=aarch64

; CHECK-LABEL: add256:
; CHECK: adds
; CHECK-NEXT: adcs
; CHECK-NEXT: adcs
; CHECK-NEXT: adc x
; CHECK-NOT: cset
define i256 @add256(i256 %a, i256 %b) {
  %r = add i256 %a, %b
  ret i256 %r
}

; CHECK-LABEL: sub256:
; CHECK: subs
; CHECK-NEXT: sbcs
; CHECK-NEXT: sbcs
; CHECK-NEXT: sbc x
; CHECK-NOT: cset
define i256 @sub256(i256 %a, i256 %b) {
  %r = sub i256 %a, %b
  ret i256 %r
}

; EXPECT: shifted_out(-1, 2) == 2
; CHECK-LABEL: shifted_out:
; CHECK: adds w
; CHECK-NEXT: {{cinc|adc}} w0
; CHECK-NEXT: ret
define i32 @shifted_out(i32 %a, i32 %b) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %sum = add i64 %x, %y
  %high = lshr i64 %sum, 32
  %carry = trunc i64 %high to i32
  %low = trunc i64 %sum to i32
  %r = add i32 %low, %carry
  ret i32 %r
}

; The flag has the wrong sense, so it goes through a register.
; EXPECT: borrow_as_carry(1, 2) == 2
; EXPECT: borrow_as_carry(2, 1) == 2
; CHECK-LABEL: borrow_as_carry:
; CHECK: cset {{[wx][0-9]+}}, lo
; CHECK: cmp {{[wx][0-9]+}}, #1
; CHECK-NEXT: adc x0
define i64 @borrow_as_carry(i64 %a, i64 %b) {
  %d = call { i64, i1 } @llvm.usub.with.overflow.i64(i64 %a, i64 %b)
  %low = extractvalue { i64, i1 } %d, 0
  %borrow = extractvalue { i64, i1 } %d, 1
  %s = call { i64, i1 } @minicc.add.carry.i64(i64 %low, i64 %b, i1 %borrow)
  %r = extractvalue { i64, i1 } %s, 0
  ret i64 %r
}
