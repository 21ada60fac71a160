; RUN: -march=nvptx64
@x = global ptr @x
; ERROR: 1: PTX cannot express initializers that refer to each other
