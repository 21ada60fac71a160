; Loops are aligned and end in their one branch, and cold blocks go last.

declare void @complain() cold

; CHECK-LABEL: count_down:
; CHECK: .p2align 4
; CHECK-NEXT: :
; CHECK-NOT: jmp
; CHECK: jne
; CHECK-NOT: jmp
; CHECK: retq
define void @count_down(ptr %p, i64 %count) {
entry:
  store volatile i64 0, ptr %p
  br label %loop
loop:
  %left = phi i64 [ %count, %entry ], [ %next, %loop ]
  store volatile i64 %left, ptr %p
  %next = add i64 %left, -1
  %is_done = icmp eq i64 %next, 0
  br i1 %is_done, label %done, label %loop
done:
  ret void
}

; CHECK-LABEL: cold_path:
; CHECK-NOT: .p2align
; CHECK: retq
; CHECK-NOT: .p2align
; CHECK: callq complain
define void @cold_path(i1 %is_wrong, ptr %p) {
  br i1 %is_wrong, label %wrong, label %done
wrong:
  call void @complain()
  br label %done
done:
  store volatile i64 0, ptr %p
  ret void
}
