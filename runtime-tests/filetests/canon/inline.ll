; What is inlined behaves as the call did.

; FLAGS: -O3
; EXPECT: two_returns(-4) == 9
; EXPECT: through_pointer(-3) == 3
; EXPECT: passes_copy(5) == 11
; EXPECT: grows_in_loop(200) == 200
; EXPECT: lends_its_frame(6) == 6
; EXPECT: late_slot(-2) == 2

; RUN: --emit=ir
; CHECK-NOT: @magnitude
define internal i32 @magnitude(i32 %x) {
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %negate, label %keep
negate:
  %negated = sub i32 0, %x
  ret i32 %negated
keep:
  ret i32 %x
}

; CHECK-LABEL: @two_returns(
; CHECK-NOT: @magnitude
define i32 @two_returns(i32 %x) {
  %a = call i32 @magnitude(i32 %x)
  %b = call i32 @magnitude(i32 -5)
  %sum = add i32 %a, %b
  ret i32 %sum
}

define internal i32 @apply(ptr %f, i32 %x) {
  %result = call i32 %f(i32 %x)
  ret i32 %result
}

; CHECK-LABEL: @through_pointer(
; CHECK-NOT: {{@apply|@magnitude}}
define i32 @through_pointer(i32 %x) {
  %result = call i32 @apply(ptr @magnitude, i32 %x)
  ret i32 %result
}

define internal i32 @changes_copy(ptr byval(i32) %p) {
  %old = load i32, ptr %p
  %new = add i32 %old, 1
  store i32 %new, ptr %p
  ret i32 %new
}

; CHECK-LABEL: @passes_copy(
; CHECK-NOT: {{call|alloca}}
define i32 @passes_copy(i32 %x) {
  %v = alloca i32
  store i32 %x, ptr %v
  %changed = call i32 @changes_copy(ptr byval(i32) %v)
  %kept = load i32, ptr %v
  %sum = add i32 %changed, %kept
  ret i32 %sum
}

define internal i32 @grows(i64 %bytes, i32 %x) alwaysinline {
  %room = alloca i8, i64 %bytes, align 4
  store volatile i32 %x, ptr %room
  %same = load volatile i32, ptr %room
  ret i32 %same
}

; Without the restore, this would take 200 MB of stack.
; CHECK-LABEL: @grows_in_loop(
; CHECK: @llvm.stacksave
; CHECK: alloca
; CHECK: @llvm.stackrestore
define i32 @grows_in_loop(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %same = call i32 @grows(i64 1000000, i32 %i)
  %next = add i32 %same, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}

define internal i32 @forwards(ptr %p) {
  %result = tail call i32 @reads(ptr %p)
  ret i32 %result
}

; CHECK-LABEL: @lends_its_frame(
; CHECK: = call i32 @reads(
define i32 @lends_its_frame(i32 %x) {
  %v = alloca i32
  store i32 %x, ptr %v
  %result = call i32 @forwards(ptr %v)
  ret i32 %result
}

; The slot stays in the entry block, though the call before it splits that.
; CHECK-LABEL: @late_slot(
; CHECK-NOT: icmp
; CHECK: alloca
define i32 @late_slot(i32 %x) {
  %positive = call i32 @magnitude(i32 %x)
  %v = alloca i32
  store i32 %positive, ptr %v
  %result = call i32 @reads(ptr %v)
  ret i32 %result
}

; CHECK-LABEL: define i32 @reads(
define i32 @reads(ptr %p) noinline {
  %value = load i32, ptr %p
  ret i32 %value
}
