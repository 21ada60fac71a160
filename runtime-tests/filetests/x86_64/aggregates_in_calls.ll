; Aggregates and odd types go where LLVM puts them.

; EXPECT: fourth(1.5) == 1.5
; RUN: -O2

; CHECK-LABEL: four_floats:
; CHECK: fldl
; CHECK: flds
define { double, float, float, double } @four_floats(double %x) noinline {
  %all = insertvalue { double, float, float, double } { double 1.0, float 2.0, float 3.0, double poison }, double %x, 3
  ret { double, float, float, double } %all
}

; CHECK-LABEL: fourth:
; CHECK: fstps
; CHECK: fstpl
define double @fourth(double %x) {
  %all = call { double, float, float, double } @four_floats(double %x)
  %last = extractvalue { double, float, float, double } %all, 3
  ret double %last
}

; CHECK-LABEL: three_quads:
; CHECK: 32(%r
define { fp128, fp128, fp128 } @three_quads() {
  ret { fp128, fp128, fp128 } zeroinitializer
}

; CHECK-LABEL: third_lane:
; CHECK: movaps %xmm2, %xmm0
define double @third_lane(<3 x double> %lanes) {
  %lane = extractelement <3 x double> %lanes, i32 2
  ret double %lane
}

; CHECK-LABEL: divided_field:
; CHECK: movq %r9, %rax
define i128 @divided_field(i64, i64, i64, i64, i64, { i128 } %wrapped) {
  %field = extractvalue { i128 } %wrapped, 0
  ret i128 %field
}

; CHECK-LABEL: drops_lanes:
; CHECK: callq
; CHECK: fstp
define i32 @drops_lanes(ptr %callee) {
  call <3 x double> %callee()
  ret i32 0
}

; CHECK-LABEL: second_half:
; CHECK: %xmm1
define half @second_half(<9 x half> %lanes) {
  %lane = extractelement <9 x half> %lanes, i32 1
  ret half %lane
}
