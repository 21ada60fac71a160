; RUN: -march=nvptx64
@c = addrspace(4) global i32 0
define void @f(ptr %p, float %x) {
  store i32 1, ptr addrspace(4) @c
; ERROR: 3: PTX cannot express a store to `.const` memory
  ret void
}
