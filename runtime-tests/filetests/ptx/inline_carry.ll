; The carry flag gets from one statement of inline PTX to the next, though a pair's addition stands between them.
; RUN: -march=nvptx64 --pairs=all
; CHECK-LABEL: carry(
; CHECK: add.cc.u32 {{.*}} // %low
; CHECK-NEXT: addc.u32 %r{{\d+}}, 0, 0;
; CHECK-NEXT: setp.ne.u32 %p0,
; CHECK: // %sum.hi
; CHECK-NEXT: selp.b32 %r{{\d+}}, 1, 0, %p0;
; CHECK-NEXT: add.cc.u32 %r{{\d+}}, %r{{\d+}}, -1;
; CHECK-NEXT: addc.u32 {{.*}} // %high
define i32 @carry(i32 %a, i64 %x, i64 %y) {
  %low = call i32 asm sideeffect "add.cc.u32 $0, $1, $1;", "=r,r"(i32 %a)
  %sum = add i64 %x, %y
  %shifted = lshr i64 %sum, 32
  %top = trunc i64 %shifted to i32
  %high = call i32 asm sideeffect "addc.u32 $0, $1, 0;", "=r,r"(i32 %top)
  ret i32 %high
}

; CHECK-LABEL: borrow_in_a_loop(
; CHECK: subc.cc.u32 {{.*}} // %limb
; CHECK-NEXT: subc.u32 %r{{\d+}}, 0, 0;
; CHECK: // %next.hi
; CHECK: sub.cc.u32 %r{{\d+}}, 0, %r{{\d+}};
; CHECK-NEXT: bra
define i32 @borrow_in_a_loop(i32 %a, i64 %step) {
entry:
  %first = call i32 asm sideeffect "sub.cc.u32 $0, 0, $1;", "=r,r"(i32 %a)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %limb = call i32 asm sideeffect "subc.cc.u32 $0, 0, $1;", "=r,r"(i32 %a)
  %next = add i64 %i, %step
  %more = icmp sge i64 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret i32 %limb
}

; A statement that starts a chain of its own awaits no flag.
; CHECK-LABEL: whole_chain(
; CHECK-NOT: selp
define i32 @whole_chain(i64 %x, i64 %y) {
  %sum = add i64 %x, %y
  %shifted = lshr i64 %sum, 32
  %top = trunc i64 %shifted to i32
  %high = call i32 asm sideeffect "add.cc.u32 $0, $1, $1; addc.u32 $0, $0, 0;", "=r,r"(i32 %top)
  ret i32 %high
}
