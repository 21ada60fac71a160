; Under `-fno-builtin`, a function named `bcmp` may do anything, so it is called.

declare i32 @bcmp(ptr, ptr, i64)

; CHECK-LABEL: own:
; CHECK: call{{.*}} bcmp
define i1 @own(ptr %a, ptr %b) {
  %order = call i32 @bcmp(ptr %a, ptr %b, i64 4) nobuiltin
  %equal = icmp eq i32 %order, 0
  ret i1 %equal
}

; CHECK-LABEL: library:
; CHECK-NOT: bcmp
; CHECK: ret
define i1 @library(ptr %a, ptr %b) {
  %order = call i32 @bcmp(ptr %a, ptr %b, i64 4)
  %equal = icmp eq i32 %order, 0
  ret i1 %equal
}
