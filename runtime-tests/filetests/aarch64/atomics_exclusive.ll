; Without LSE, an update is a loop with no other access in it.
; FLAGS: -march=aarch64

@cell = global i64 u0x11223344556677f0

; EXPECT: add(5) == 5
; CHECK-LABEL: add:
; CHECK: ldaxr w17
; CHECK-NEXT: add w15, w17, w14
; CHECK-NEXT: stxr w16, w15
; CHECK-NEXT: cbnz w16
define i32 @add(i32 %v) {
  %r = atomicrmw add ptr @cell, i32 %v acquire
  %n = load i32, ptr @cell
  %d = sub i32 %n, %r
  ret i32 %d
}

; EXPECT: clear(255) == 240
; CHECK-LABEL: clear:
; CHECK: ldxrh
; CHECK: stlxrh
define i16 @clear(i16 %v) {
  %r = atomicrmw and ptr @cell, i16 %v release
  %n = load i16, ptr @cell
  ret i16 %n
}

; EXPECT: signed_maximum(1) == 1
; EXPECT: signed_maximum(-100) == -16
; CHECK-LABEL: signed_maximum:
; CHECK: ldaxrb
; CHECK: stlxrb
define i8 @signed_maximum(i8 %v) {
  %r = atomicrmw max ptr @cell, i8 %v seq_cst
  %n = load i8, ptr @cell
  ret i8 %n
}

; EXPECT: unsigned_minimum(-100) == -100
; EXPECT: unsigned_minimum(-1) == -16
; CHECK-LABEL: unsigned_minimum:
; CHECK: ldxrb
; CHECK: stxrb
define i8 @unsigned_minimum(i8 %v) {
  %r = atomicrmw umin ptr @cell, i8 %v monotonic
  %n = load i8, ptr @cell
  ret i8 %n
}

; EXPECT: exchange_if(-16) == 7
; EXPECT: exchange_if(3) == 0
; CHECK-LABEL: exchange_if:
; CHECK: ldaxrb
; CHECK-NEXT: cmp
; CHECK-NEXT: b.ne
; CHECK-NEXT: stlxrb
; CHECK-NEXT: cbnz
define i8 @exchange_if(i8 %expected) {
  %pair = cmpxchg ptr @cell, i8 %expected, i8 7 acq_rel acquire
  %done = extractvalue { i8, i1 } %pair, 1
  %n = load i8, ptr @cell
  %r = select i1 %done, i8 %n, i8 0
  ret i8 %r
}

; CHECK-LABEL: orderings:
; CHECK: ldar w
; CHECK-NEXT: ldr w
; CHECK-NEXT: stlr w
; CHECK-NEXT: dmb ishld
; CHECK-NEXT: dmb ish
define void @orderings(ptr %p) {
  %a = load atomic i32, ptr %p acquire, align 4
  %b = load atomic i32, ptr %p monotonic, align 4
  store atomic i32 %a, ptr %p seq_cst, align 4
  fence acquire
  fence release
  ret void
}
