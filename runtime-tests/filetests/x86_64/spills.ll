; No call preserves a float register, so each of these values must leave its own.

declare void @elsewhere()

; A constant is made again, and never stored.
; CHECK-LABEL: constant_is_remade:
; CHECK-NOT: (%rsp)
; CHECK: .p2align
; CHECK-NOT: (%rsp)
define void @constant_is_remade(ptr %p) {
  br label %loop
loop:
  store volatile <2 x double> <double 1.5, double 2.5>, ptr %p
  call void @elsewhere()
  %again = load volatile i1, ptr %p
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: load_is_stored:
; CHECK: {{%xmm[0-9]+, [0-9]*\(%rsp\)}}
; CHECK: callq elsewhere
define double @load_is_stored(ptr %p) {
  %loaded = load double, ptr %p
  call void @elsewhere()
  ret double %loaded
}

; CHECK-LABEL: stored_on_the_cold_path:
; CHECK-NOT: (%rsp)
; CHECK: retq
; CHECK: {{%xmm[0-9]+, [0-9]*\(%rsp\)}}
; CHECK-NEXT: callq elsewhere
define double @stored_on_the_cold_path(ptr %p) {
entry:
  br label %loop
loop:
  %sum = phi double [ 0.0, %entry ], [ %more, %next ]
  %term = load volatile double, ptr %p
  %more = fadd double %sum, %term
  %is_odd = load volatile i1, ptr %p
  br i1 %is_odd, label %odd, label %next, !prof !0
odd:
  call void @elsewhere()
  br label %next
next:
  %again = load volatile i1, ptr %p
  br i1 %again, label %loop, label %done
done:
  ret double %more
}

; CHECK-LABEL: stored_once_before_the_loop:
; CHECK: {{%xmm[0-9]+, [0-9]*\(%rsp\)}}
; CHECK: .p2align
; CHECK-NOT: {{%xmm[0-9]+, [0-9]*\(%rsp\)}}
define void @stored_once_before_the_loop(double %x, ptr %p) {
  br label %loop
loop:
  store volatile double %x, ptr %p
  call void @elsewhere()
  %again = load volatile i1, ptr %p
  br i1 %again, label %loop, label %done
done:
  ret void
}

!0 = !{!"branch_weights", i32 1, i32 2000}
