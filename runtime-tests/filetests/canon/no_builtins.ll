; clang's `no_builtin` attribute marks the function and none of its calls. They stay calls, where it is inlined too.
; RUN: --emit=ir -O3

@text = constant [4 x i8] c"abc\00"

declare i64 @strlen(ptr)

; CHECK-LABEL: define i64 @marked(
; CHECK: call i64 @strlen(
define i64 @marked() "no-builtin-strlen" {
  %length = call i64 @strlen(ptr @text)
  ret i64 %length
}

; CHECK-LABEL: define i64 @caller(
; CHECK-NOT: ret i64 3
; CHECK: call i64
define i64 @caller() {
  %length = call i64 @marked()
  ret i64 %length
}

; CHECK-LABEL: define i64 @plain(
; CHECK: ret i64 3
define i64 @plain() {
  %length = call i64 @strlen(ptr @text)
  ret i64 %length
}
