; `widen` moves an extension to where it costs less.

; EXPECT: total(-3, 2) == -5
; EXPECT: bytes(-1) == 255

; RUN: --explain
; CHECK: widen taken in 'neighbour'
; CHECK: widen declined in 'two_registers'
; CHECK: widen taken in 'total'
; CHECK: widen taken in 'scaled'

; The constant becomes part of the address.
; CHECK-LABEL: neighbour:
; CHECK: movslq %esi
; CHECK-NEXT: 12(%rdi,{{.*}},4)
define i32 @neighbour(ptr %p, i32 %i) {
  %later = add nsw i32 %i, 3
  %index = sext i32 %later to i64
  %address = getelementptr i32, ptr %p, i64 %index
  %loaded = load i32, ptr %address
  ret i32 %loaded
}

; CHECK-LABEL: may_wrap:
; CHECK: {{addl|leal}}
; CHECK: {{movslq|cltq}}
define i32 @may_wrap(ptr %p, i32 %i) {
  %later = add i32 %i, 3
  %index = sext i32 %later to i64
  %address = getelementptr i32, ptr %p, i64 %index
  %loaded = load i32, ptr %address
  ret i32 %loaded
}

; CHECK-LABEL: two_registers:
; CHECK-COUNT-1: {{movslq|cltq}}
; CHECK: ret
define i64 @two_registers(i32 %a, i32 %b) {
  %sum = add nsw i32 %a, %b
  %wide = sext i32 %sum to i64
  ret i64 %wide
}

; The counter is extended once, before the loop.
; CHECK-LABEL: total:
; CHECK: movslq
; CHECK: {{^\.L.*:}}
; CHECK-NOT: movslq
; CHECK: ret
define i64 @total(i32 %from, i32 %to) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %from, %entry ], [ %next, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %more, %loop ]
  %wide = sext i32 %i to i64
  %more = add i64 %sum, %wide
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, %to
  br i1 %again, label %loop, label %done
done:
  ret i64 %more
}

; CHECK-LABEL: bytes:
; CHECK-COUNT-1: movzb
; CHECK: ret
define i32 @bytes(i8 %a) {
  %whole = zext i8 %a to i32
  %nibble = and i8 %a, 15
  %wide = zext i8 %nibble to i32
  %both = or i32 %whole, %wide
  ret i32 %both
}

; CHECK-LABEL: scaled:
; CHECK: movslq (%rdi)
; CHECK: imulq $77
define i64 @scaled(ptr %p) {
  %loaded = load i32, ptr %p
  %product = mul nsw i32 %loaded, 77
  %wide = sext i32 %product to i64
  ret i64 %wide
}

; RUN: --explain
; COSTS: mul.i64.latency = 9
; CHECK: widen declined in 'scaled'
; CHECK-LABEL: scaled:
; CHECK: imull $77
