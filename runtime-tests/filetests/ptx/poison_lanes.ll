; Narrow lanes share words in memory and across calls. One that is poison leaves the others alone.
; RUN: -march=nvptx64

; This is how clang stores a vector of three.
; CHECK-LABEL: padded(
; CHECK: st.u64 [%rd0], 12885032961;
define void @padded(ptr %out) {
  store <4 x i16> <i16 1, i16 2, i16 3, i16 poison>, ptr %out, align 8
  ret void
}

; CHECK-LABEL: returned(
; CHECK: mov.b32 %r0, 1792;
define <4 x i8> @returned() {
  ret <4 x i8> <i8 poison, i8 7, i8 poison, i8 0>
}
