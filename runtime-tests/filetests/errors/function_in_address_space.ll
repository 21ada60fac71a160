declare void @f() addrspace(1)
; ERROR: 19: a function in another address space is not supported
