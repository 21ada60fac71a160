; A `notail` call stays a call, in its own function and wherever that is inlined.

; RUN: -O3 --emit=ir
; CHECK-LABEL: define i32 @plain(
; CHECK: = tail call i32 @opaque
define i32 @plain(i32 %x) {
  %result = call i32 @opaque(i32 %x)
  ret i32 %result
}

; CHECK-LABEL: define i32 @marked(
; CHECK: = notail call i32 @opaque
define i32 @marked(i32 %x) {
  %result = notail call i32 @opaque(i32 %x)
  ret i32 %result
}

; CHECK-LABEL: define i32 @inlines(
; CHECK: = notail call i32 @opaque
define i32 @inlines(i32 %x) {
  %result = call i32 @marked(i32 %x)
  ret i32 %result
}

; CHECK-LABEL: define i32 @recurses(
; CHECK: = notail call i32 @recurses
define i32 @recurses(i32 %x) {
  %next = call i32 @opaque(i32 %x)
  %result = notail call i32 @recurses(i32 %next)
  ret i32 %result
}

declare i32 @opaque(i32)
