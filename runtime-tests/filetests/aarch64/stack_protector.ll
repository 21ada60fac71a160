; The guard is a variable of the C library.
; FLAGS: -march=aarch64

declare void @fill(ptr)

; CHECK-LABEL: guarded:
; CHECK: :got:__stack_chk_guard
; CHECK: bl fill
; CHECK: bl __stack_chk_fail
define void @guarded() sspstrong {
  %buffer = alloca [64 x i8]
  call void @fill(ptr %buffer)
  ret void
}
