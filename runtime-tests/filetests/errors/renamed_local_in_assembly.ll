; Under a numbered name, the assembly would get the C library's function.

@memset = internal global i32 7
; ERROR: 1: assembly names the local '@memset', but another symbol has that name too
@llvm.used = appending global [1 x ptr] [ptr @memset]
module asm ".quad memset"
