; With AVX, a callee from another compiler reads this argument from %ymm0. Within a module any convention serves.

declare void @foreign(<8 x float>)

define internal void @own(<8 x float> %v) noinline {
  store volatile <8 x float> %v, ptr @sink
  ret void
}

@sink = global <8 x float> zeroinitializer

; RUN: -mcpu=x86-64-v2
; CHECK: foreign@PLT
; RUN: -mcpu=x86-64-v3
define void @pass(ptr %p) {
  %v = load <8 x float>, ptr %p
  call void @own(<8 x float> %v)
  call void @foreign(<8 x float> %v)
  ; ERROR: 3: passing `<8 x float>` between modules with AVX is not supported
  ret void
}
