; RUN: -march=nvptx64
@x = extern_weak global i32
; ERROR: 1: PTX cannot express `extern_weak` linkage
@y = global ptr @x
