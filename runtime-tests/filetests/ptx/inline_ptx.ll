; RUN: -march=nvptx64
; CHECK: mov.b32 %r{{\d}}, %r0;
; CHECK-NEXT: { .reg .pred p; setp.ne.u32 p, %r{{\d}}, 7; @p mov.u32 %r{{\d}}, %laneid; }
; CHECK: cvt.rn.f16.f32 %h0, %f0;
define i16 @inline_ptx(i32 %x, float %y) {
  %tied = call i32 asm "{ .reg .pred p; setp.ne.u32 p, $0, $1; @p mov.u32 $0, %laneid; }", "=r,n,0"(i32 7, i32 %x)
  %half = call i16 asm "cvt.rn.f16.f32 $0, $1;", "=h,f"(float %y)
  ret i16 %half
}

; CHECK-LABEL: black_box(
; CHECK: mov.b64 %rd{{\d}}, %rd0;
define i64 @black_box(i64 %x, ptr %p) {
  %hidden = call i64 asm sideeffect "", "=r,0"(i64 %x)
  call void asm sideeffect "", "r,~{memory}"(ptr %p)
  ret i64 %hidden
}
