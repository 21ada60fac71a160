; With LSE, an update is one instruction.
; FLAGS: -march=aarch64 -mcpu=neoverse-n1

@cell = global i64 u0x11223344556677f0

; EXPECT: add(5) == 5
; CHECK-LABEL: add:
; CHECK: ldadda w
define i32 @add(i32 %v) {
  %r = atomicrmw add ptr @cell, i32 %v acquire
  %n = load i32, ptr @cell
  %d = sub i32 %n, %r
  ret i32 %d
}

; EXPECT: clear(255) == 240
; CHECK-LABEL: clear:
; CHECK: mvn
; CHECK: ldclrlh
define i16 @clear(i16 %v) {
  %r = atomicrmw and ptr @cell, i16 %v release
  %n = load i16, ptr @cell
  ret i16 %n
}

; EXPECT: signed_maximum(1) == 1
; EXPECT: signed_maximum(-100) == -16
; CHECK-LABEL: signed_maximum:
; CHECK: ldsmaxalb
define i8 @signed_maximum(i8 %v) {
  %r = atomicrmw max ptr @cell, i8 %v seq_cst
  %n = load i8, ptr @cell
  ret i8 %n
}

; EXPECT: unsigned_minimum(-100) == -100
; EXPECT: unsigned_minimum(-1) == -16
; CHECK-LABEL: unsigned_minimum:
; CHECK: lduminb
define i8 @unsigned_minimum(i8 %v) {
  %r = atomicrmw umin ptr @cell, i8 %v monotonic
  %n = load i8, ptr @cell
  ret i8 %n
}

; EXPECT: exchange_if(-16) == 7
; EXPECT: exchange_if(3) == 0
; CHECK-LABEL: exchange_if:
; CHECK: casalb
define i8 @exchange_if(i8 %expected) {
  %pair = cmpxchg ptr @cell, i8 %expected, i8 7 acq_rel acquire
  %done = extractvalue { i8, i1 } %pair, 1
  %n = load i8, ptr @cell
  %r = select i1 %done, i8 %n, i8 0
  ret i8 %r
}
