; The extension of a select goes back to the operands where it is free there.

@bytes = global [2 x i8] [i8 -3, i8 100]

; EXPECT: volatile_loads(0) == 253
; EXPECT: volatile_loads(1) == 100
define i64 @volatile_loads(i1 zeroext %c) {
  %first = load volatile i8, ptr @bytes
  %first.wide = zext i8 %first to i64
  %second = load volatile i8, ptr getelementptr (i8, ptr @bytes, i64 1)
  %second.wide = zext i8 %second to i64
  %r = select i1 %c, i64 %second.wide, i64 %first.wide
  ret i64 %r
}

; EXPECT: signed_loads(0) == 100
; EXPECT: signed_loads(1) == -3
define i64 @signed_loads(i1 zeroext %c) {
  %first = load i8, ptr @bytes
  %second = load i8, ptr getelementptr (i8, ptr @bytes, i64 1)
  %chosen = select i1 %c, i8 %first, i8 %second
  %r = sext i8 %chosen to i64
  ret i64 %r
}

; EXPECT: load_or_constant(0) == -7
; EXPECT: load_or_constant(1) == -3
define i32 @load_or_constant(i1 zeroext %c) {
  %first = load i8, ptr @bytes
  %chosen = select i1 %c, i8 %first, i8 -7
  %r = sext i8 %chosen to i32
  ret i32 %r
}

; EXPECT: registers(1, -2, 5) == -2
define i64 @registers(i1 zeroext %c, i8 %a, i8 %b) {
  %a.wide = sext i8 %a to i64
  %b.wide = sext i8 %b to i64
  %r = select i1 %c, i64 %a.wide, i64 %b.wide
  ret i64 %r
}

; EXPECT: narrow_select_is_needed(1) == -3
define i64 @narrow_select_is_needed(i1 zeroext %c) {
  %first = load i8, ptr @bytes
  %second = load i8, ptr getelementptr (i8, ptr @bytes, i64 1)
  %chosen = select i1 %c, i8 %first, i8 %second
  store i8 %chosen, ptr @bytes
  %r = sext i8 %chosen to i64
  ret i64 %r
}

; The canonical form merges the extensions, whatever they cost.
; RUN: --emit=ir
; CHECK-LABEL: @volatile_loads(
; CHECK: select i1 %c, i8 %second, i8 %first
; CHECK-NEXT: zext i8

; `widen` would rewrite the select's other user too.
; RUN: --emit=combined --disable=widen
; CHECK-LABEL: @volatile_loads(
; CHECK: load volatile i8
; CHECK: load volatile i8
; CHECK-COUNT-2: zext i8
; CHECK: select i1 %c, i64
; CHECK-NEXT: ret
; CHECK-LABEL: @signed_loads(
; CHECK-COUNT-2: sext i8
; CHECK: select i1 %c, i64
; CHECK-NEXT: ret
; CHECK-LABEL: @load_or_constant(
; CHECK: select i1 %c, i32 {{.*}}, i32 -7
; CHECK-LABEL: @registers(
; CHECK: select i1 %c, i8 %a, i8 %b
; CHECK-NEXT: sext i8
; CHECK-LABEL: @narrow_select_is_needed(
; CHECK-COUNT-1: select i1
; CHECK: store i8
; CHECK-NEXT: sext i8 %chosen

; RUN:
; CHECK-LABEL: volatile_loads:
; CHECK-COUNT-2: movzbl
; CHECK: cmov
; CHECK-NOT: movz
; CHECK-LABEL: signed_loads:
; CHECK-COUNT-2: movsbq
; CHECK: cmov
; CHECK-NOT: movs
; CHECK-LABEL: load_or_constant:
; CHECK-LABEL: registers:
; CHECK-NOT: movs
; CHECK: cmov
; CHECK-COUNT-1: movsbq
; CHECK: ret

; RUN: --explain --emit=combined
; COSTS: select.i64.latency = 9
; CHECK: unmerge-select declined in 'signed_loads'
; CHECK-LABEL: @signed_loads(
; CHECK: select i1 %c, i8
