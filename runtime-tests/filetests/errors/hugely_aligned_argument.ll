; RUN: -march=aarch64
define void @give(ptr %take, ptr %bytes) {
  call void %take(ptr byval(i64) align 2147483648 %bytes)
  ; ERROR: 3: a stack frame of more than 1073741824 bytes is not supported
  ret void
}
