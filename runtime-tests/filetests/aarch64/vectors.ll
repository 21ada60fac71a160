; Shuffles are a splat, moves of lanes, or table lookups.
; FLAGS: -march=aarch64

; CHECK-LABEL: splat:
; CHECK: dup v0.4s, w0
; CHECK-NEXT: ret
define <4 x i32> @splat(i32 %x) {
  %v = insertelement <4 x i32> poison, i32 %x, i64 0
  %r = shufflevector <4 x i32> %v, <4 x i32> poison, <4 x i32> zeroinitializer
  ret <4 x i32> %r
}

; CHECK-LABEL: one_lane:
; CHECK: mov v0.s[2], v1.s[3]
; CHECK-NEXT: ret
define <4 x i32> @one_lane(<4 x i32> %a, <4 x i32> %b) {
  %r = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 0, i32 1, i32 7, i32 3>
  ret <4 x i32> %r
}

; CHECK-LABEL: mixed:
; CHECK: tbl
; CHECK: tbx
define <4 x i32> @mixed(<4 x i32> %a, <4 x i32> %b) {
  %r = shufflevector <4 x i32> %a, <4 x i32> %b, <4 x i32> <i32 5, i32 3, i32 7, i32 0>
  ret <4 x i32> %r
}

; CHECK-LABEL: short_sum:
; CHECK: fadd v0.2s, v0.2s, v1.2s
define <2 x float> @short_sum(<2 x float> %a, <2 x float> %b) {
  %r = fadd <2 x float> %a, %b
  ret <2 x float> %r
}
