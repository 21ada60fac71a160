; RUN: -march=nvptx64
@x = global ptr addrspace(3) @y
; ERROR: 1: PTX cannot express the address of shared memory in an initializer
@y = addrspace(3) global i32 undef
