; Which operations on i64 are written as pairs.

; RUN: -march=nvptx64 -mcpu=sm_90
; CHECK-NOT: xor.b64
; CHECK: xor.b32 {{.*}} %mixed.lo
; CHECK: xor.b32 {{.*}} %mixed.hi
; CHECK: add.cc.u32 {{.*}} %sum.lo
; CHECK: addc.u32 {{.*}} %sum.hi
; CHECK: shr.u64
; CHECK: add.s64 {{.*}} %index

; RUN: -march=nvptx64 -mcpu=sm_120
; CHECK: add.s64 {{.*}} %sum

; RUN: -march=nvptx64 --pairs=none
; CHECK: xor.b64
; CHECK-NOT: addc

; RUN: -march=nvptx64 --pairs=all
; CHECK-NOT: shr.u64
; CHECK: addc.u32 {{.*}} %index.hi

; RUN: -march=nvptx64 --explain
; CHECK: pairs taken {{.*}} `xor` in halves, registers saved: 0
; CHECK: pairs declined {{.*}} `lshr` stays whole
; CHECK: pairs declined {{.*}} `add` stays whole for an address
; CHECK: in all, pairs: 2, whole: 2
define ptx_kernel void @kernel(ptr %out, i64 %a, i64 %b, i64 %c) {
  %mixed = xor i64 %a, %b
  %sum = add i64 %mixed, %c
  %shifted = lshr i64 %sum, %b
  %index = add i64 %a, %c
  %at = getelementptr i64, ptr %out, i64 %index
  store i64 %shifted, ptr %at
  ret void
}
