; A 192-bit add is one carry chain, however it is spelled.
; RUN: -march=nvptx64

; CHECK-LABEL: whole(
; CHECK-NOT: {{setp|selp|add}}
; CHECK: add.cc.u32
; CHECK-COUNT-4: addc.cc.u32
; CHECK: addc.u32
; CHECK-NOT: {{setp|selp|add}}
define i192 @whole(i192 %a, i192 %b) {
  %sum = add i192 %a, %b
  ret i192 %sum
}

; CHECK-LABEL: by_compares(
; CHECK-NOT: {{setp|selp|add}}
; CHECK: add.cc.u32
; CHECK-COUNT-4: addc.cc.u32
; CHECK: addc.u32
; CHECK-NOT: {{setp|selp|add}}
define [3 x i64] @by_compares(i64 %a0, i64 %a1, i64 %a2, i64 %b0, i64 %b1, i64 %b2) {
  %s0 = add i64 %a0, %b0
  %c0 = icmp ult i64 %s0, %a0
  %k0 = zext i1 %c0 to i64
  %p1 = add i64 %a1, %b1
  %s1 = add i64 %p1, %k0
  %x1 = icmp ult i64 %p1, %a1
  %y1 = icmp ult i64 %s1, %p1
  %c1 = or i1 %x1, %y1
  %k1 = zext i1 %c1 to i64
  %p2 = add i64 %a2, %b2
  %s2 = add i64 %p2, %k1
  %r0 = insertvalue [3 x i64] poison, i64 %s0, 0
  %r1 = insertvalue [3 x i64] %r0, i64 %s1, 1
  %r2 = insertvalue [3 x i64] %r1, i64 %s2, 2
  ret [3 x i64] %r2
}

; CHECK-LABEL: by_intrinsics(
; CHECK-NOT: {{setp|selp|add}}
; CHECK: add.cc.u32
; CHECK-COUNT-4: addc.cc.u32
; CHECK: addc.u32
; CHECK-NOT: {{setp|selp|add}}
define [3 x i64] @by_intrinsics(i64 %a0, i64 %a1, i64 %a2, i64 %b0, i64 %b1, i64 %b2) {
  %o0 = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %a0, i64 %b0)
  %s0 = extractvalue { i64, i1 } %o0, 0
  %c0 = extractvalue { i64, i1 } %o0, 1
  %k0 = zext i1 %c0 to i64
  %o1 = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %a1, i64 %b1)
  %p1 = extractvalue { i64, i1 } %o1, 0
  %x1 = extractvalue { i64, i1 } %o1, 1
  %o2 = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %p1, i64 %k0)
  %s1 = extractvalue { i64, i1 } %o2, 0
  %y1 = extractvalue { i64, i1 } %o2, 1
  %c1 = or i1 %x1, %y1
  %k1 = zext i1 %c1 to i64
  %p2 = add i64 %a2, %b2
  %s2 = add i64 %p2, %k1
  %r0 = insertvalue [3 x i64] poison, i64 %s0, 0
  %r1 = insertvalue [3 x i64] %r0, i64 %s1, 1
  %r2 = insertvalue [3 x i64] %r1, i64 %s2, 2
  ret [3 x i64] %r2
}

; CHECK-LABEL: in_128_bits(
; CHECK-NOT: {{setp|selp|add}}
; CHECK: add.cc.u32
; CHECK-COUNT-4: addc.cc.u32
; CHECK: addc.u32
; CHECK-NOT: {{setp|selp|add}}
define [3 x i64] @in_128_bits(i64 %a0, i64 %a1, i64 %a2, i64 %b0, i64 %b1, i64 %b2) {
  %x0 = zext i64 %a0 to i128
  %y0 = zext i64 %b0 to i128
  %t0 = add i128 %x0, %y0
  %s0 = trunc i128 %t0 to i64
  %x1 = zext i64 %a1 to i128
  %y1 = zext i64 %b1 to i128
  %k1 = lshr i128 %t0, 64
  %p1 = add i128 %x1, %k1
  %t1 = add i128 %p1, %y1
  %s1 = trunc i128 %t1 to i64
  %x2 = zext i64 %a2 to i128
  %y2 = zext i64 %b2 to i128
  %k2 = lshr i128 %t1, 64
  %p2 = add i128 %x2, %k2
  %t2 = add i128 %p2, %y2
  %s2 = trunc i128 %t2 to i64
  %r0 = insertvalue [3 x i64] poison, i64 %s0, 0
  %r1 = insertvalue [3 x i64] %r0, i64 %s1, 1
  %r2 = insertvalue [3 x i64] %r1, i64 %s2, 2
  ret [3 x i64] %r2
}

; CHECK-LABEL: in_64_bits(
; CHECK-NOT: {{setp|selp|add}}
; CHECK: add.cc.u32
; CHECK-COUNT-4: addc.cc.u32
; CHECK: addc.u32
; CHECK-NOT: {{setp|selp|add}}
define [6 x i32] @in_64_bits(i32 %a0, i32 %a1, i32 %a2, i32 %a3, i32 %a4, i32 %a5, i32 %b0, i32 %b1, i32 %b2, i32 %b3, i32 %b4, i32 %b5) {
  %x0 = zext i32 %a0 to i64
  %y0 = zext i32 %b0 to i64
  %t0 = add i64 %x0, %y0
  %s0 = trunc i64 %t0 to i32
  %x1 = zext i32 %a1 to i64
  %y1 = zext i32 %b1 to i64
  %k1 = lshr i64 %t0, 32
  %p1 = add i64 %x1, %k1
  %t1 = add i64 %p1, %y1
  %s1 = trunc i64 %t1 to i32
  %x2 = zext i32 %a2 to i64
  %y2 = zext i32 %b2 to i64
  %k2 = lshr i64 %t1, 32
  %p2 = add i64 %x2, %k2
  %t2 = add i64 %p2, %y2
  %s2 = trunc i64 %t2 to i32
  %x3 = zext i32 %a3 to i64
  %y3 = zext i32 %b3 to i64
  %k3 = lshr i64 %t2, 32
  %p3 = add i64 %x3, %k3
  %t3 = add i64 %p3, %y3
  %s3 = trunc i64 %t3 to i32
  %x4 = zext i32 %a4 to i64
  %y4 = zext i32 %b4 to i64
  %k4 = lshr i64 %t3, 32
  %p4 = add i64 %x4, %k4
  %t4 = add i64 %p4, %y4
  %s4 = trunc i64 %t4 to i32
  %x5 = zext i32 %a5 to i64
  %y5 = zext i32 %b5 to i64
  %k5 = lshr i64 %t4, 32
  %p5 = add i64 %x5, %k5
  %t5 = add i64 %p5, %y5
  %s5 = trunc i64 %t5 to i32
  %r0 = insertvalue [6 x i32] poison, i32 %s0, 0
  %r1 = insertvalue [6 x i32] %r0, i32 %s1, 1
  %r2 = insertvalue [6 x i32] %r1, i32 %s2, 2
  %r3 = insertvalue [6 x i32] %r2, i32 %s3, 3
  %r4 = insertvalue [6 x i32] %r3, i32 %s4, 4
  %r5 = insertvalue [6 x i32] %r4, i32 %s5, 5
  ret [6 x i32] %r5
}
