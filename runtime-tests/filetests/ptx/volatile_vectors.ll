; Another thread must see all lanes change at once.
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: .entry poll(
; CHECK: ld.volatile.global.{{[ub]}}32
; CHECK: st.volatile.global.{{[ub]}}64
; CHECK-NOT: volatile
define ptx_kernel void @poll(ptr %from, ptr %to) {
  %halves = load volatile <2 x i16>, ptr %from
  %words = zext <2 x i16> %halves to <2 x i32>
  store volatile <2 x i32> %words, ptr %to
  ret void
}
