declare void @take(ptr byval([1073741825 x i8]))

define void @give(ptr %bytes) {
  call void @take(ptr byval([1073741825 x i8]) %bytes)
  ; ERROR: 3: a stack frame of more than 1073741824 bytes is not supported
  ret void
}
