; RUN: -march=nvptx64
@x = alias i32, ptr @y
; ERROR: 1: PTX cannot express an alias
@y = global i32 0
