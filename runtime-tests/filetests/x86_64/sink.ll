; A computation moves down to the one block that needs it.

; CHECK-LABEL: needed_on_one_side:
; CHECK-NOT: imul
; CHECK: {{j[a-z]+ }}
; CHECK: imul
define void @needed_on_one_side(i64 %x, i64 %flag, ptr %p) {
  %square = mul i64 %x, %x
  %is_set = icmp eq i64 %flag, 7
  br i1 %is_set, label %use, label %done
use:
  store volatile i64 %square, ptr %p
  br label %done
done:
  ret void
}

; CHECK-LABEL: needed_on_both_sides:
; CHECK: imul
; CHECK: {{j[a-z]+ }}
; CHECK-NOT: imul
define void @needed_on_both_sides(i64 %x, i64 %flag, ptr %p, ptr %q) {
  %product = mul i64 %x, %flag
  %is_set = icmp eq i64 %flag, 7
  br i1 %is_set, label %use, label %done
use:
  store volatile i64 %product, ptr %p
  br label %done
done:
  store volatile i64 %product, ptr %q
  ret void
}

; The product reads memory that the store changes.
; EXPECT: reads_memory(5, 7) == 15
; CHECK-LABEL: reads_memory:
; CHECK: imul
; CHECK: {{j[a-z]+ }}
@cell = global i64 3
define i64 @reads_memory(i64 %x, i64 %flag) {
  %old = load i64, ptr @cell
  %product = mul i64 %x, %old
  store i64 0, ptr @cell
  %is_set = icmp eq i64 %flag, 7
  br i1 %is_set, label %use, label %done
use:
  store volatile i64 1, ptr @cell
  ret i64 %product
done:
  ret i64 0
}

; CHECK-LABEL: needed_in_a_loop:
; CHECK: imul
; CHECK: .p2align
; CHECK-NOT: imul
define void @needed_in_a_loop(i64 %x, ptr %p) {
  %square = mul i64 %x, %x
  br label %loop
loop:
  store volatile i64 %square, ptr %p
  %again = load volatile i1, ptr %p
  br i1 %again, label %loop, label %done
done:
  ret void
}
