; A load may move down into its user only past instructions that leave memory alone.

@cell = global i64 10
@other = global i64 3

define void @overwrite() noinline {
  store i64 500, ptr @cell
  ret void
}

; EXPECT: past_store(1) == 11
define i64 @past_store(i64 %x) {
  %old = load i64, ptr @cell
  store i64 99, ptr @cell
  %sum = add i64 %x, %old
  ret i64 %sum
}

; EXPECT: past_call(1) == 11
define i64 @past_call(i64 %x) {
  %old = load i64, ptr @cell
  call void @overwrite()
  %sum = add i64 %x, %old
  ret i64 %sum
}

; The compare folds into the branch, but its load must not follow it there.
; EXPECT: through_compare() == 1
define i64 @through_compare() {
  %old = load i64, ptr @cell
  %was_ten = icmp eq i64 %old, 10
  store i64 0, ptr @cell
  br i1 %was_ten, label %yes, label %no
yes:
  ret i64 1
no:
  ret i64 0
}

; EXPECT: update_with_second_user(5) == 150
define i64 @update_with_second_user(i64 %x) {
  %old = load i64, ptr @cell
  %new = add i64 %old, %x
  store i64 %new, ptr @cell
  %product = mul i64 %old, %new
  ret i64 %product
}

; EXPECT: update_past_alias(1) == 11
; EXPECT: update_past_alias(0) == 11
define i64 @update_past_alias(i64 %same) {
  %aliases = trunc i64 %same to i1
  %pointer = select i1 %aliases, ptr @cell, ptr @other
  %old = load i64, ptr @cell
  store i64 70, ptr %pointer
  %new = add i64 %old, 1
  store i64 %new, ptr @cell
  %result = load volatile i64, ptr @cell
  ret i64 %result
}

; Memory is the right operand here, so this is not `sub [cell], x`.
; EXPECT: reversed_update(3) == -7
define i64 @reversed_update(i64 %x) {
  %old = load i64, ptr @cell
  %new = sub i64 %x, %old
  store i64 %new, ptr @cell
  %result = load volatile i64, ptr @cell
  ret i64 %result
}

; The extension may move up into the load, but not the load down to the extension.
; EXPECT: extension_after_store() == 10
define i64 @extension_after_store() {
  %byte = load volatile i8, ptr @cell
  store i64 -1, ptr @cell
  %wide = sext i8 %byte to i64
  ret i64 %wide
}
