; A long `byval` copy takes a string move, and the callee changes only its own copy.

; EXPECT: original_and_copy() == 705
; CHECK-LABEL: original_and_copy:
; CHECK: rep movsb
@object = global { [99 x i32], i32 } { [99 x i32] zeroinitializer, i32 5 }

define i32 @original_and_copy() {
  %copy = call i32 @bump_last(ptr byval([100 x i32]) @object)
  %original = load i32, ptr getelementptr (i32, ptr @object, i64 99)
  %hundreds = mul i32 %copy, 100
  %both = add i32 %hundreds, %original
  ret i32 %both
}

define i32 @bump_last(ptr byval([100 x i32]) %copy) {
  %at = getelementptr i32, ptr %copy, i64 99
  %old = load i32, ptr %at
  %new = add i32 %old, 2
  store i32 %new, ptr %at
  ret i32 %new
}
