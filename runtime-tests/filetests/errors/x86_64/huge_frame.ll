; The slot and the argument each fit, but not together.

declare void @take(ptr byval([600000000 x i8]))

define void @give() {
; ERROR: 13: a stack frame of more than 1073741824 bytes is not supported
  %bytes = alloca [600000000 x i8]
  call void @take(ptr byval([600000000 x i8]) %bytes)
  ret void
}
