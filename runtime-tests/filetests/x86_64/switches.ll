; A switch becomes a jump table, bit tests or a search tree, by how its cases lie.

declare void @a()
declare void @b()
declare void @c()
declare void @d()

; CHECK-LABEL: dense:
; CHECK: cmpl $3,
; CHECK: movslq ({{%\w+,%\w+}},4),
; CHECK: jmpq *%
define void @dense(i32 %x) {
  switch i32 %x, label %done [
    i32 0, label %a
    i32 1, label %b
    i32 2, label %c
    i32 3, label %d
  ]
a:
  call void @a()
  br label %done
b:
  call void @b()
  br label %done
c:
  call void @c()
  br label %done
d:
  call void @d()
  br label %done
done:
  ret void
}

; CHECK-LABEL: dense_without_a_default:
; CHECK-NOT: cmp
; CHECK: jmpq *%
define void @dense_without_a_default(i32 %x) {
  switch i32 %x, label %never [
    i32 0, label %a
    i32 1, label %b
    i32 2, label %c
    i32 3, label %d
  ]
a:
  call void @a()
  br label %done
b:
  call void @b()
  br label %done
c:
  call void @c()
  br label %done
d:
  call void @d()
  br label %done
never:
  unreachable
done:
  ret void
}

; CHECK-LABEL: too_few_for_a_table:
; CHECK-NOT: jmpq *
define void @too_few_for_a_table(i32 %x) {
  switch i32 %x, label %done [
    i32 0, label %a
    i32 1, label %b
    i32 2, label %c
  ]
a:
  call void @a()
  br label %done
b:
  call void @b()
  br label %done
c:
  call void @c()
  br label %done
done:
  ret void
}

; The mask has the bits 9, 10, 13 and 32.
; CHECK-LABEL: one_target:
; CHECK: cmpl $32,
; CHECK: $4294977024,
; CHECK: btq
; CHECK-NOT: jmpq *
define void @one_target(i32 %x) {
  switch i32 %x, label %done [
    i32 9, label %a
    i32 10, label %a
    i32 13, label %a
    i32 32, label %a
  ]
a:
  call void @a()
  br label %done
done:
  ret void
}

; The first compare halves the cases.
; CHECK-LABEL: sparse:
; CHECK-NOT: cmp
; CHECK: cmpl $3000,
; CHECK-NEXT: j{{(l|ge) }}
; CHECK-NOT: {{jmpq \*|bt[lq] }}
define void @sparse(i32 %x) {
  switch i32 %x, label %done [
    i32 1000, label %a
    i32 2000, label %b
    i32 3000, label %c
    i32 4000, label %d
  ]
a:
  call void @a()
  br label %done
b:
  call void @b()
  br label %done
c:
  call void @c()
  br label %done
d:
  call void @d()
  br label %done
done:
  ret void
}
