; Aggregates and odd types go where LLVM puts them.

; FLAGS: -march=aarch64
; RUN: -O2

; An array of words and pointers is not divided.
; CHECK-LABEL: first_word:
; CHECK: ldr x0, [sp]
define i64 @first_word(i64, i64, i64, i64, i64, i64, i64, [1 x { i64, ptr }] %pairs) {
  %word = extractvalue [1 x { i64, ptr }] %pairs, 0, 0
  ret i64 %word
}

; CHECK-LABEL: extended_on_stack:
; CHECK: str w{{[0-9]+}}, [sp]
define void @extended_on_stack([8 x i64] %words, i3 %odd, ptr %take) {
  call void %take([8 x i64] %words, i3 signext %odd)
  ret void
}

; CHECK-LABEL: third_lane:
; CHECK: {{[dv]2}}
; EXPECT: third_lane(5, 6, 7) == 7
define i64 @third_lane(<3 x i64> %lanes) {
  %lane = extractelement <3 x i64> %lanes, i32 2
  ret i64 %lane
}
