; On x86-64, `narrow` shortens divisions and gets masks for nothing.

; EXPECT: remainder(-1, 10) == 5
; EXPECT: wide_dividend(0x100000000, 10) == 6
; EXPECT: hash(0x7ffffffff) == 1640543915

; RUN: --explain
; COSTS: urem.i32 = { latency = 10, throughput = 6 }
; COSTS: urem.i64 = { latency = 14, throughput = 6 }
; CHECK: narrow taken in 'remainder'
; CHECK-LABEL: remainder:
; CHECK: divl
define i64 @remainder(i32 %a, i32 %b) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %rest = urem i64 %x, %y
  ret i64 %rest
}

; CHECK-LABEL: wide_dividend:
; CHECK: divq
define i64 @wide_dividend(i64 %x, i32 %b) {
  %y = zext i32 %b to i64
  %rest = urem i64 %x, %y
  ret i64 %rest
}

; CHECK-LABEL: hash:
; CHECK: imull
; CHECK: shrl $17
; CHECK: xorl
; CHECK-NOT: and
; CHECK: ret
define i64 @hash(i64 %a) {
  %product = mul i64 %a, 2654435761
  %mixed = and i64 %product, 4294967295
  %top = lshr i64 %mixed, 17
  %result = xor i64 %mixed, %top
  ret i64 %result
}

; RUN: --explain
; COSTS: urem.i32 = { latency = 10, throughput = 6 }
; COSTS: urem.i64 = { latency = 9, throughput = 6 }
; CHECK-NOT: narrow taken in 'remainder'
; CHECK-LABEL: remainder:
; CHECK: divq
