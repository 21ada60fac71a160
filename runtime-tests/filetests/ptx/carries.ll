; RUN: -march=nvptx64
; CHECK-LABEL: add128(
; CHECK: add.cc.u
; CHECK-NOT: setp
; CHECK: addc.u
define i128 @add128(i128 %a, i128 %b) {
  %sum = add i128 %a, %b
  ret i128 %sum
}

; A carry crosses blocks in a predicate.
; CHECK-LABEL: across_blocks(
; CHECK: add.cc.u32
; CHECK-NEXT: addc.u32 %r{{\d+}}, 0, 0;
; CHECK: bra
; CHECK: add.cc.u32 %r{{\d+}}, %r{{\d+}}, -1;
; CHECK-NEXT: addc.u32
define i32 @across_blocks(i32 %a, i32 %b, i32 %c, ptr %out) {
  %low = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %a, i32 %b)
  %carry = extractvalue { i32, i1 } %low, 1
  %goes_on = icmp ne i32 %c, 0
  br i1 %goes_on, label %high, label %done
high:
  %pair = call { i32, i1 } @minicc.add.carry.i32(i32 %c, i32 %b, i1 %carry)
  %sum = extractvalue { i32, i1 } %pair, 0
  store volatile i32 %sum, ptr %out
  br label %done
done:
  ret i32 %a
}

; A GPU has no libgcc.
; CHECK-LABEL: divide128(
; CHECK-NOT: call
; CHECK: sub.cc.u
define i128 @divide128(i128 %a, i128 %b) {
  %quotient = sdiv i128 %a, %b
  ret i128 %quotient
}
