; RUN: -march=nvptx64
@x = addrspace(3) global i32 1
; ERROR: 1: PTX cannot express an initializer for shared memory
