; RUN: -march=nvptx64
@x = thread_local global i32 0
; ERROR: 1: PTX cannot express a thread-local variable
