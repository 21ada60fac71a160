; Each thread-local gets the cheapest model that is sure to work where the code may end up.

@own = thread_local global [4 x i32] zeroinitializer
@imported = external thread_local global i32
@promised = thread_local(localexec) global i32 0

; A block looks a variable up once, in the sequence that linkers know how to shorten.
; CHECK-LABEL: touch:
; CHECK: .byte 0x66
; CHECK-NEXT: leaq own@TLSGD(%rip), %rdi
; CHECK-NEXT: .byte 0x66
; CHECK-NEXT: .byte 0x66
; CHECK-NEXT: .byte 0x48
; CHECK-NEXT: callq __tls_get_addr@PLT
; CHECK-NOT: own@
; CHECK: imported@TLSGD
; CHECK: leaq promised@TPOFF(%r

; RUN: -relocation-model=static
; CHECK-LABEL: touch:
; CHECK: leaq own@TPOFF(%r
; CHECK: movq imported@GOTTPOFF(%rip),
; CHECK-NOT: __tls_get_addr
define void @touch() {
  store i32 1, ptr @own
  store i32 2, ptr getelementptr (i32, ptr @own, i64 2)
  store i32 3, ptr @imported
  store i32 4, ptr @promised
  ret void
}

; RUN: -O0
; CHECK-LABEL: choose:
; CHECK-COUNT-2: __tls_get_addr
define ptr @choose(i1 %which) {
entry:
  br i1 %which, label %other, label %done
other:
  br label %done
done:
  %variable = phi ptr [ @own, %entry ], [ @imported, %other ]
  ret ptr %variable
}
