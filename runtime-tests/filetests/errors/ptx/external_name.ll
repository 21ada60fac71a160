; RUN: -march=nvptx64
@a.b = global i32 0
; ERROR: 1: PTX cannot express the external name 'a.b'
