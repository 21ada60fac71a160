; RUN: -march=nvptx64
; CHECK: .extern .func (.param .align 8 .b8 $result[16]) pair(
; CHECK-NEXT: .param .b32 $param_0,
; CHECK-NEXT: .param .align 4 .b8 $param_1[8]
declare { i8, double } @pair(i8 signext, ptr byval([2 x i32]) align 4)

; CHECK-LABEL: direct(
; CHECK: cvt.s32.s8
; CHECK-NEXT: st.param.u32 [$arg0],
; CHECK: st.param.u32 [$arg1+4],
; CHECK: call ($returned), pair, ($arg0, $arg1);
; CHECK-NEXT: ld.param.f64 %fd0, [$returned+8];
define double @direct(i8 %x, ptr %object) {
  %both = call { i8, double } @pair(i8 signext %x, ptr byval([2 x i32]) align 4 %object)
  %second = extractvalue { i8, double } %both, 1
  ret double %second
}

; CHECK-LABEL: indirect(
; CHECK: .callprototype _ (.param .b64 _);
; CHECK-NEXT: call %rd0, ($arg0), $prototype;
define void @indirect(ptr %callee) {
  call void %callee(i64 1)
  ret void
}

; CHECK-LABEL: reads_struct(
; CHECK-NOT: $depot
; CHECK: ld.param.u64 %rd0, [$param_0+8];
; CHECK: st.global.u32
define ptx_kernel void @reads_struct(ptr readonly byval({ i32, ptr }) align 8 %struct) {
  %field = getelementptr i8, ptr %struct, i64 8
  %out = load ptr, ptr %field
  store i32 1, ptr %out
  ret void
}

; CHECK-LABEL: lends_struct(
; CHECK: ld.param.u32 %r0, [$param_0];
; CHECK-NEXT: st.local.u32 [$depot], %r0;
define ptx_kernel void @lends_struct(ptr byval(i32) align 4 %struct, ptr %callee) {
  call void %callee(ptr %struct)
  ret void
}
