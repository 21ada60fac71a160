; A select changes one of its choices at no cost, and its compares form a chain.
; FLAGS: -march=aarch64

; EXPECT: count_if(5, 1, -1) == 6
; CHECK-LABEL: count_if:
; CHECK: cmp x1, x2
; CHECK-NEXT: cinc w0, w0, lo
define i32 @count_if(i32 %n, i64 %a, i64 %b) {
  %c = icmp ult i64 %a, %b
  %one = zext i1 %c to i32
  %r = add i32 %n, %one
  ret i32 %r
}

; EXPECT: next_or_other(9, 0) == 10
; CHECK-LABEL: next_or_other:
; CHECK: csinc w0, w1, w0, gt
define i32 @next_or_other(i32 %a, i32 %b) {
  %c = icmp sgt i32 %a, 9
  %n = add i32 %a, 1
  %r = select i1 %c, i32 %b, i32 %n
  ret i32 %r
}

; CHECK-LABEL: magnitude:
; CHECK: csneg x0, x0, x0, ge
define i64 @magnitude(i64 %a) {
  %r = call i64 @llvm.abs.i64(i64 %a, i1 false)
  ret i64 %r
}

; EXPECT: both(4, 0, 1, 2) == 1
; EXPECT: both(4, -7, 1, 2) == 2
; EXPECT: both(3, 0, 1, 2) == 2
; CHECK-LABEL: both:
; CHECK: cmp w0, #3
; CHECK-NEXT: ccmn x1, #7, #4, gt
; CHECK-NEXT: csel w0, w2, w3, ne
define i32 @both(i32 %a, i64 %b, i32 %x, i32 %y) {
  %first = icmp sgt i32 %a, 3
  %second = icmp ne i64 %b, -7
  %c = and i1 %first, %second
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

; EXPECT: either(0, nan) == 1
; EXPECT: either(1, nan) == 0
; EXPECT: either(1, 0.5) == 1
; CHECK-LABEL: either:
; CHECK: fccmp
; CHECK-NEXT: cset w0, mi
define i8 @either(i32 %a, double %b) {
  %first = icmp eq i32 %a, 0
  %second = fcmp olt double %b, 1.0
  %c = select i1 %first, i1 true, i1 %second
  %r = zext i1 %c to i8
  ret i8 %r
}

; Canonical form extends after the select, and `unmerge-select` gives that back to the loads.
; CHECK-LABEL: of_loads:
; CHECK: ldrsb x
; CHECK: ldrsb x
; CHECK: csel x0
; CHECK-NEXT: ret
define i64 @of_loads(i1 %c, ptr %p, ptr %q) {
  %a = load i8, ptr %p
  %b = load i8, ptr %q
  %x = sext i8 %a to i64
  %y = sext i8 %b to i64
  %r = select i1 %c, i64 %x, i64 %y
  ret i64 %r
}

; CHECK-LABEL: of_unsigned_loads:
; CHECK: ldrh
; CHECK: ldrh
; CHECK: csel w0
; CHECK-NEXT: ret
define i32 @of_unsigned_loads(i1 %c, ptr %p, ptr %q) {
  %a = load i16, ptr %p
  %b = load i16, ptr %q
  %s = select i1 %c, i16 %a, i16 %b
  %r = zext i16 %s to i32
  ret i32 %r
}
