; RUN: -march=nvptx64
define i32 @f(ptr %p) {
  indirectbr ptr %p, [label %a, label %b]
; ERROR: 3: PTX cannot express `indirectbr`
a:
  ret i32 1
b:
  ret i32 2
}
