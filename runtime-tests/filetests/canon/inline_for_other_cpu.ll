; Only a forced callee goes into a function for another CPU.

; RUN: -O3 --emit=ir
; CHECK-LABEL: define i32 @caller(
; CHECK-NOT: @forced
; CHECK: call i32 @optional
define i32 @caller(i32 %x) "target-cpu"="haswell" {
  %a = call i32 @forced(i32 %x)
  %b = call i32 @optional(i32 %a)
  ret i32 %b
}

define available_externally i32 @forced(i32 %x) alwaysinline "target-cpu"="x86-64" {
  %r = mul i32 %x, 3
  ret i32 %r
}

define i32 @optional(i32 %x) "target-cpu"="x86-64" {
  %r = mul i32 %x, 5
  ret i32 %r
}
