; Each canonical form, and the rule that undoes it.

define iN @if_convert(i1 %c, iN %a, iN %b) {
entry:
  br i1 %c, label %arm, label %join
arm:
  %sum = add nsw iN %a, %b
  br label %next
next:
  br label %join
join:
  %r = phi iN [ %sum, %next ], [ %a, %entry ]
  ret iN %r
}

define iD @carry_out(iN %a, iN %b) {
  %x = zext iN %a to iD
  %y = zext iN %b to iD
  %sum = add iD %x, %y
  %r = lshr iD %sum, $N
  ret iD %r
}

define iN @absorb_truncate(iN %a, iD %b) {
  %x = zext iN %a to iD
  %difference = sub nsw iD %x, %b
  %r = trunc iD %difference to iN
  ret iN %r
}

define iN @absorb_extension(iN %a) {
  %x = trunc iN %a to iH
  %masked = and iH %x, 6
  %r = zext iH %masked to iN
  ret iN %r
}

define iN @merge_select(i1 %c, iH %a, iH %b) {
  %x = sext iH %a to iN
  %y = sext iH %b to iN
  %r = select i1 %c, iN %x, iN %y
  ret iN %r
}

define iN @unmerge_select(i1 %c, ptr %p, ptr %q) {
  %a = load iH, ptr %p
  %b = load iH, ptr %q
  %chosen = select i1 %c, iH %a, iH %b
  %r = sext iH %chosen to iN
  ret iN %r
}

define i1 @three_way(iN %a, iN %b) {
  %order = call iN @llvm.scmp.iN.iN(iN %a, iN %b)
  %r = icmp slt iN %order, 1
  ret i1 %r
}

define iN @speculate(i1 %c, iN %a, iN %b) {
entry:
  br i1 %c, label %arm, label %join, !unpredictable !{}
arm:
  %shifted = shl nuw iN %a, %b
  %sum = add nsw iN %shifted, %b
  %mixed = xor iN %sum, %a
  br label %join
join:
  %r = phi iN [ %mixed, %arm ], [ %a, %entry ]
  ret iN %r
}

define iN @unselect(i1 %c, iN %a, iN %b) {
  %quotient = udiv iN %a, %b
  %r = select i1 %c, iN %quotient, iN %a, !prof !0
  ret iN %r
}

define iN @narrow(iH %a, iH %b, iN %c) {
  %x = zext iH %a to iN
  %y = zext iH %b to iN
  %sum = add nuw nsw iN %x, %y
  %mixed = xor iN %sum, %c
  %shifted = shl nsw iN %mixed, 1
  %up = shl iN %shifted, $H
  %r = ashr iN %up, $H
  ret iN %r
}

define iN @widen(ptr %p) {
  %a = load iH, ptr %p
  %sum = add nsw iH %a, 3
  %r = sext iH %sum to iN
  ret iN %r
}

define { iN, i1 } @expand_overflow(iN %a, iN %b) {
  %r = call { iN, i1 } @llvm.sadd.with.overflow.iN(iN %a, iN %b)
  ret { iN, i1 } %r
}

define iN @carry(iN %a, iN %b, i1 %c) {
  %in = zext i1 %c to iN
  %partial = add iN %a, %b
  %sum = add iN %partial, %in
  %early = icmp ult iN %partial, %a
  %late = icmp ult iN %sum, %partial
  %either = or i1 %early, %late
  %out = zext i1 %either to iN
  %r = xor iN %sum, %out
  ret iN %r
}

define iN @divide(iN %a) {
  %r = udiv iN %a, 7
  ret iN %r
}

; Where the vector is taken apart, a poison lane must not spoil the other.
define iN @lane(<2 x iN> %v) {
  %r = extractelement <2 x iN> %v, i32 1
  ret iN %r
}

!0 = !{!"branch_weights", i32 1, i32 2000}
