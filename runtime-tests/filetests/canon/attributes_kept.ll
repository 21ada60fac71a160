; What an attribute or the data layout promises outlasts the optimizer, and is printed again.

; RUN: -O3 --emit=ir
target datalayout = "e-i8:8:32-i64:64"

; CHECK: @byte = global {{.*}} align 4
@byte = global i8 1

declare double @sqrt(double) memory(none)

; CHECK-LABEL: define double @root(
; CHECK: call double @sqrt(
define double @root() strictfp {
  %root = call double @sqrt(double 2.0) strictfp
  ret double %root
}

; CHECK: define i32 @at_null() {{.*}}null_pointer_is_valid uwtable "no-builtins"
define i32 @at_null() null_pointer_is_valid uwtable "no-builtins" {
  %found = load i32, ptr null
  ret i32 %found
}
