; The linker drops the entry with its key.

; CHECK: .init_array,"awG",@init_array,key,comdat
; CHECK: .quad initialize
$key = comdat any
@key = linkonce_odr global i32 0, comdat
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @initialize, ptr @key }]

define internal void @initialize() {
  store i32 1, ptr @key
  ret void
}
