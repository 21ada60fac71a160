; The shapes of vector code. The `vectors` suite checks the results.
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

; CHECK-LABEL: short_float_sum:
; CHECK: fadd v0.2s, v0.2s, v1.2s
define <2 x float> @short_float_sum(<2 x float> %a, <2 x float> %b) {
  %r = fadd <2 x float> %a, %b
  ret <2 x float> %r
}

; CHECK-LABEL: widening_product:
; CHECK: umlal v0.4s, v2.4h, v3.4h
; CHECK-NEXT: umlal2 v1.4s, v2.8h, v3.8h
; CHECK-NEXT: ret
define <8 x i32> @widening_product(<8 x i32> %sum, <8 x i16> %a, <8 x i16> %b) {
  %x = zext <8 x i16> %a to <8 x i32>
  %y = zext <8 x i16> %b to <8 x i32>
  %product = mul <8 x i32> %x, %y
  %r = add <8 x i32> %sum, %product
  ret <8 x i32> %r
}

; CHECK-LABEL: narrow:
; CHECK: uzp1 v0.8h, v0.8h, v1.8h
; CHECK-NEXT: ret
define <8 x i16> @narrow(<8 x i32> %a) {
  %r = trunc <8 x i32> %a to <8 x i16>
  ret <8 x i16> %r
}

; CHECK-LABEL: whole_sum:
; CHECK: addv b{{.+}}.8b
; CHECK-LABEL: short_sum:
; CHECK-NOT: addv
define i8 @whole_sum(<8 x i8> %a) {
  %r = call i8 @llvm.vector.reduce.add.v8i8(<8 x i8> %a)
  ret i8 %r
}

define i8 @short_sum(ptr %p) {
  %a = load <4 x i8>, ptr %p
  %r = call i8 @llvm.vector.reduce.add.v4i8(<4 x i8> %a)
  ret i8 %r
}

declare <8 x i8> @llvm.aarch64.neon.sqrshrun.v8i8(<8 x i16>, i32)
declare <8 x i8> @llvm.aarch64.neon.tbl1.v8i8(<16 x i8>, <8 x i8>)
declare i32 @llvm.aarch64.neon.smaxv.i32.v8i8(<8 x i8>)

; CHECK-LABEL: intrinsics:
; CHECK: sqrshrun v{{.+}}.8b, v0.8h, #3
; CHECK-NEXT: tbl v{{.+}}.8b, {v1.16b}
; CHECK-NEXT: smaxv b
; CHECK-NEXT: smov w0
define i32 @intrinsics(<8 x i16> %a, <16 x i8> %table) {
  %indices = call <8 x i8> @llvm.aarch64.neon.sqrshrun.v8i8(<8 x i16> %a, i32 3)
  %found = call <8 x i8> @llvm.aarch64.neon.tbl1.v8i8(<16 x i8> %table, <8 x i8> %indices)
  %r = tail call i32 @llvm.aarch64.neon.smaxv.i32.v8i8(<8 x i8> %found)
  ret i32 %r
}
