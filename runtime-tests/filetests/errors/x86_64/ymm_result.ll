; RUN: -mattr=+avx
define <4 x i64> @zeros() {
; ERROR: 18: passing `<4 x i64>` between modules with AVX is not supported
  ret <4 x i64> zeroinitializer
}
