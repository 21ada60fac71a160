; Of blocks with the same instructions and the same successor, one is kept.

declare void @report(i32)

; CHECK-LABEL: equal:
; CHECK-COUNT-1: callq report
define void @equal(ptr %p) {
  %first = load volatile i1, ptr %p
  br i1 %first, label %one, label %next
one:
  call void @report(i32 1)
  br label %done
next:
  %second = load volatile i1, ptr %p
  br i1 %second, label %other, label %done
other:
  call void @report(i32 1)
  br label %done
done:
  call void @finish()
  ret void
}

declare void @finish()

; CHECK-LABEL: other_successor:
; CHECK-COUNT-2: callq report
define void @other_successor(ptr %p) {
  %first = load volatile i1, ptr %p
  br i1 %first, label %one, label %next
one:
  call void @report(i32 1)
  br label %next
next:
  %second = load volatile i1, ptr %p
  br i1 %second, label %other, label %done
other:
  call void @report(i32 1)
  br label %done
done:
  call void @finish()
  ret void
}
