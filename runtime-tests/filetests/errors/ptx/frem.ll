; RUN: -march=nvptx64
define float @f(float %x, float %y) {
  %rest = frem float %x, %y
; ERROR: 3: `frem` of `float` is not supported
  ret float %rest
}
