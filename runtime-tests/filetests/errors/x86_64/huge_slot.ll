declare void @fill(ptr)

define void @huge() {
  %bytes = alloca [1073741825 x i8]
  ; ERROR: 3: a stack frame of more than 1073741824 bytes is not supported
  call void @fill(ptr %bytes)
  ret void
}
