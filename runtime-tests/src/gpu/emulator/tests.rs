//! The emulator's refusals, and results at the edges that whole kernels seldom reach.

use super::run;
use crate::gpu::{Argument, Launch};

/// What a kernel of two threads leaves in `r`.
fn result_of(body: &str) -> Result<u32, String> {
    let ptx = format!(
        ".shared .align 4 .b8 tile[8];
         .entry kernel(.param .u64 out) {{
           .reg .b32 r, s;  .reg .b64 at, w;  .reg .pred p;
           ld.param.u64 at, [out];
           {body};
           st.global.u32 [at], r;
         }}"
    );
    let launch = Launch { threads: [2, 1, 1], ..Launch::of_one_thread("kernel", vec![Argument::Buffer(vec![0; 4])]) };
    let outcome = run(&ptx, &launch).map_err(|error| format!("{error:#}"))?;
    Ok(super::memory::decode(&outcome.buffers[0]) as u32)
}

#[test]
fn results_at_the_edges() {
    for (body, expected) in [
        ("add.cc.u32 r, -1, 1; addc.u32 r, 7, 0", 8),
        ("sub.cc.u32 r, 0, 1; subc.cc.u32 r, 0, -1; subc.u32 r, 7, 0", 6),
        ("mad.lo.cc.u32 r, -1, -1, -1; madc.hi.u32 r, -1, -1, 0", 0xffff_ffff),
        ("mul.hi.u64 w, -1, -1; mov.b64 {r, s}, w", 0xffff_fffe),
        ("mul.hi.s32 r, -2, 3", 0xffff_ffff),
        ("shl.b32 r, 1, 32", 0),
        ("shr.s32 r, -8, 99", 0xffff_ffff),
        ("shf.l.wrap.b32 r, 0x80000000, 1, 33", 3),
        ("shf.r.clamp.b32 r, 5, 6, 33", 6),
        ("bfe.s32 r, 0x80, 4, 4", 0xffff_fff8),
        ("bfi.b32 r, 0xff, 0x1000, 4, 4", 0x10f0),
        ("prmt.b32 r, 0x80, 0x11000000, 0x7810", 0x11ff_0080),
        ("cvt.rzi.s32.f32 r, 0f7f800000", 0x7fff_ffff),
        ("cvt.rni.s32.f64 r, 2.5", 2),
        ("add.rp.f32 r, 0f3f800000, 0f00000001", 0x3f80_0001),
        ("add.rp.ftz.f32 r, 0f3f800000, 0f00000001", 0x3f80_0000),
        ("min.f32 r, 0f7fc00000, 0f80000000", 0x8000_0000),
    ] {
        assert_eq!(result_of(body), Ok(expected), "{body}");
    }
}

#[test]
fn what_is_undefined_is_an_error() {
    for (body, complaint) in [
        ("frobnicate.u32 r, 1", "unknown instruction"),
        ("max.relu.s32 r, 1, 2", "unknown modifier `.relu`"),
        ("add.u32 r, s, 1", "s is read but was never written"),
        ("mov.u32 r, s", "r is read but was never written"),
        ("addc.u32 r, 1, 1", "the carry is read"),
        ("add.cc.u32 r, 1, 1; next: addc.u32 r, 1, 1", "the carry is read"),
        ("add.cc.u32 r, 1, 1; mov.pred p, 0; @p bra end; addc.u32 r, 1, 1; end: mov.u32 s, 0", "the carry is read"),
        ("sub.cc.u32 r, 1, 1; addc.u32 r, 1, 1", "mixed"),
        ("ld.global.u32 r, [at+4]", "out of bounds"),
        ("ld.shared.u32 r, [tile+2]", "not aligned"),
        ("mov.u64 w, tile; ld.u32 r, [w]", "out of bounds"),
        ("mov.u32 r, %tid.x; bar.sync r", "wait for each other"),
        ("shfl.sync.idx.b32 r, 1, 5, 31, 3", "takes no part"),
    ] {
        let error = result_of(body).unwrap_err();
        assert!(error.contains(complaint), "{body}: {error}");
    }
}
