; RUN: -march=nvptx64
; CHECK: atom.global.add.u32
; CHECK: atom.acquire.cta.global.max.s64
; CHECK: fence.sc.sys;
; CHECK-NEXT: atom.acq_rel.sys.global.cas.b32
; CHECK: ld.acquire.gpu.global.u32
; CHECK: st.release.sys.global.u32
; CHECK: fence.acq_rel.cta;
define ptx_kernel void @atomics(ptr %p) {
  %a = atomicrmw add ptr %p, i32 1 seq_cst
  %b = atomicrmw max ptr %p, i64 1 syncscope("block") acquire
  %c = cmpxchg ptr %p, i32 0, i32 %a seq_cst seq_cst
  %d = load atomic i32, ptr %p syncscope("device") acquire, align 4
  store atomic i32 %d, ptr %p release, align 4
  fence syncscope("block") release
  ret void
}
