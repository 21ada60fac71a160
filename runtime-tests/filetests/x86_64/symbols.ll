; Code names a symbol directly only if no other module can supply it.

@own = internal global [4 x i32] zeroinitializer
@exported = global i32 0
@imported = external global i32
@hidden = external hidden global i32
@optional = extern_weak hidden global i32
@per_thread = external thread_local(initialexec) global i32

declare void @callee()

; CHECK: movl $1, own+8(%rip)
; CHECK: movq exported@GOTPCREL(%rip),
; CHECK: movq imported@GOTPCREL(%rip),
; CHECK: movl $4, hidden(%rip)
; CHECK: movq optional@GOTPCREL(%rip),
; CHECK: movq per_thread@GOTTPOFF(%rip),
; CHECK: callq callee@PLT

; RUN: -relocation-model=static
; CHECK: movl $1, own+8(%rip)
; CHECK: movl $2, exported(%rip)
; CHECK: movq imported@GOTPCREL(%rip),
; CHECK: movq optional@GOTPCREL(%rip),
define void @touch_all() {
  store volatile i32 1, ptr getelementptr (i32, ptr @own, i64 2)
  store volatile i32 2, ptr @exported
  store volatile i32 3, ptr @imported
  store volatile i32 4, ptr @hidden
  store volatile i32 5, ptr @optional
  store volatile i32 6, ptr @per_thread
  call void @callee()
  ret void
}
