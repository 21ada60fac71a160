//! The forms that work on lanes. A [`Family`] goes by the lane's width, and may lack some members.

use super::*;
use crate::x86_64::regs::XMM0;

pub const UNARY: Form = roles(&[Def(XMM), RegOrMem(XMM)]);
pub const UNARY_IMM: Form = roles(&[Def(XMM), RegOrMem(XMM), Imm]);
pub const BINARY_IMM: Form = roles(&[Tied(XMM), RegOrMem(XMM), Imm]);
pub const BY_XMM0: Form = roles(&[Tied(XMM), RegOrMem(XMM), In(XMM0)]);
pub const SIGNS: Form = roles(&[Def(R32), Use(XMM)]);
const AVX: Form = roles(&[Def(XMM), Use(XMM), RegOrMem(XMM)]);
const BY_IMM: Form = roles(&[Tied(XMM), Imm]);

pub const fn coded(code: Code, shared: Form) -> Form {
    shared.encoded(Encoding { code, ..shared.encoding })
}

/// A family from a suffix for each width, or `-`.
macro_rules! lanes {
    ($op:ident [$($suffix:tt)*] $operands:ident, $shared:expr) => { family([$(lanes!($op $suffix $operands)),*], $shared) };
    ($op:ident [$($suffix:tt)*], $shared:expr) => { lanes!($op [$($suffix)*] xmm_xmmm128, $shared) };
    ($op:ident - $operands:ident) => { INVALID };
    ($op:ident $suffix:ident $operands:ident) => { pastey::paste!([<$op $suffix _ $operands>]) };
}

/// Each by the narrow lanes, for wide ones of two and of four times their size.
macro_rules! extensions {
    ($op:ident) => {
        pastey::paste!([
            family([[<$op bw_xmm_xmmm64>], [<$op wd_xmm_xmmm64>], [<$op dq_xmm_xmmm64>], INVALID], UNARY),
            family([[<$op bd_xmm_xmmm32>], [<$op wq_xmm_xmmm32>], INVALID, INVALID], UNARY),
        ])
    };
}

pub struct LaneShift {
    pub imm: Sized,
    /// The amount is the low half of a register.
    pub reg: Sized,
    /// With AVX2, each lane has its own amount.
    pub each: Sized,
}

macro_rules! lane_shift {
    ($op:ident $widths:tt, $each:ident $each_widths:tt) => {
        LaneShift {
            imm: lanes!($op $widths xmm_imm8, BY_IMM),
            reg: lanes!($op $widths, SSE),
            each: lanes!($each $each_widths xmm_xmm_xmmm128, AVX),
        }
    };
}

impl Group<Encoding> for LaneShift {
    fn forms(&self) -> Vec<&Form> {
        [self.imm.forms(), self.reg.forms(), self.each.forms()].concat()
    }
}

/// Scalar and then packed. The addend is overwritten.
macro_rules! fused {
    ($op:ident) => {
        pastey::paste!([
            family([[<VEX_ $op 231ss_xmm_xmm_xmmm32>], [<VEX_ $op 231sd_xmm_xmm_xmmm64>]], FUSED),
            family([[<VEX_ $op 231ps_xmm_xmm_xmmm128>], [<VEX_ $op 231pd_xmm_xmm_xmmm128>]], FUSED),
        ])
    };
}

const FUSED: Form = roles(&[Tied(XMM), Use(XMM), RegOrMem(XMM)]);

forms! {
    fn on_lanes;

    ONES_XMM: Form = doubled(form(Pcmpeqd_xmm_xmmm128, &[Def(XMM)]));
    ANDNPS: Form = sse(Andnps_xmm_xmmm128);
    PADD: Sized = lanes!(Padd [b w d q], SSE.commutes());
    PSUB: Sized = lanes!(Psub [b w d q], SSE);
    PADDS: Sized = lanes!(Padds [b w - -], SSE.commutes());
    PADDUS: Sized = lanes!(Paddus [b w - -], SSE.commutes());
    PSUBS: Sized = lanes!(Psubs [b w - -], SSE);
    PSUBUS: Sized = lanes!(Psubus [b w - -], SSE);
    PMINS: Sized = lanes!(Pmins [b w d -], SSE.commutes());
    PMAXS: Sized = lanes!(Pmaxs [b w d -], SSE.commutes());
    PMINU: Sized = lanes!(Pminu [b w d -], SSE.commutes());
    PMAXU: Sized = lanes!(Pmaxu [b w d -], SSE.commutes());
    PABS: Sized = lanes!(Pabs [b w d -], UNARY);
    PMULL: Sized = lanes!(Pmull [- w d -], SSE.commutes());
    PMULHW: Form = sse(Pmulhw_xmm_xmmm128).commutes();
    PMULHUW: Form = sse(Pmulhuw_xmm_xmmm128).commutes();
    PMULDQ: Form = sse(Pmuldq_xmm_xmmm128).commutes();
    PMULUDQ: Form = sse(Pmuludq_xmm_xmmm128).commutes();
    PSLL: LaneShift = lane_shift!(Psll [- w d q], VEX_Vpsllv [- - d q]);
    PSRL: LaneShift = lane_shift!(Psrl [- w d q], VEX_Vpsrlv [- - d q]);
    PSRA: LaneShift = lane_shift!(Psra [- w d -], VEX_Vpsrav [- - d -]);

    PCMPEQ: Sized = lanes!(Pcmpeq [b w d q], SSE.commutes());
    PCMPGT: Sized = lanes!(Pcmpgt [b w d q], SSE);
    PACKED_FCMP: Wide = lanes!(Cmpp [s d] xmm_xmmm128_imm8, BINARY_IMM);
    PBLENDVB: Form = coded(Pblendvb_xmm_xmmm128, BY_XMM0);
    SIGN_BITS: Sized = family([Pmovmskb_r32_xmm, INVALID, Movmskps_r32_xmm, Movmskpd_r32_xmm], SIGNS);

    PACKED_FADD: Wide = lanes!(Addp [s d], SSE.commutes());
    PACKED_FSUB: Wide = lanes!(Subp [s d], SSE);
    PACKED_FMUL: Wide = lanes!(Mulp [s d], SSE.commutes());
    PACKED_FDIV: Wide = lanes!(Divp [s d], SSE);
    PACKED_FMIN: Wide = lanes!(Minp [s d], SSE);
    PACKED_FMAX: Wide = lanes!(Maxp [s d], SSE);
    PACKED_SQRT: Wide = lanes!(Sqrtp [s d], UNARY);
    PACKED_ROUND: Wide = lanes!(Roundp [s d] xmm_xmmm128_imm8, UNARY_IMM);
    ROUND: Wide = family([Roundss_xmm_xmmm32_imm8, Roundsd_xmm_xmmm64_imm8], doubled(BY_IMM));
    /// By whether the product is negated, and then the addend.
    FUSED_MULTIPLY: [[[Wide; 2]; 2]; 2] = [[fused!(Vfmadd), fused!(Vfmsub)], [fused!(Vfnmadd), fused!(Vfnmsub)]];
    /// These three by the float's type, or the operand's.
    INTS_TO_FLOATS: Wide = family([Cvtdq2ps_xmm_xmmm128, Cvtdq2pd_xmm_xmmm64], UNARY);
    FLOATS_TO_INTS: Wide = family([Cvttps2dq_xmm_xmmm128, Cvttpd2dq_xmm_xmmm128], UNARY);
    TO_OTHER_FLOATS: Wide = family([Cvtps2pd_xmm_xmmm64, Cvtpd2ps_xmm_xmmm128], UNARY);
    PMOVZX: [Sized; 2] = extensions!(Pmovzx);
    PMOVSX: [Sized; 2] = extensions!(Pmovsx);

    /// Of the lower halves, and of the upper ones.
    UNPACK: [Sized; 2] = [lanes!(Punpckl [bw wd dq qdq], SSE), lanes!(Punpckh [bw wd dq qdq], SSE)];
    /// By the result's lanes.
    PACKSS: Sized = lanes!(Packss [wb dw - -], SSE);
    PACKUSWB: Form = sse(Packuswb_xmm_xmmm128);
    PSHUFD: Form = coded(Pshufd_xmm_xmmm128_imm8, UNARY_IMM);
    /// Of the lower half, and of the upper one.
    SHUFFLE_WORDS: [Form; 2] = [coded(Pshuflw_xmm_xmmm128_imm8, UNARY_IMM), coded(Pshufhw_xmm_xmmm128_imm8, UNARY_IMM)];
    PSHUFB: Form = sse(Pshufb_xmm_xmmm128);
    SHUFPS: Form = coded(Shufps_xmm_xmmm128_imm8, BINARY_IMM);
    PALIGNR: Form = coded(Palignr_xmm_xmmm128_imm8, BINARY_IMM);
    PBLENDW: Form = coded(Pblendw_xmm_xmmm128_imm8, BINARY_IMM);
    PSLLDQ: Form = coded(Pslldq_xmm_imm8, BY_IMM);
    PSRLDQ: Form = coded(Psrldq_xmm_imm8, BY_IMM);

    PEXTRB: Form = form(Pextrb_r32m8_xmm_imm8, &[Def(R32), Use(XMM), Imm]);
    PINSRB: Form = form(Pinsrb_xmm_r32m8_imm8, &[Tied(XMM), RegOrMem(R32), Imm]);
    PINSR: Wide = family([Pinsrd_xmm_rm32_imm8, Pinsrq_xmm_rm64_imm8], roles(&[Tied(XMM), RegOrMem(N), Imm]));
}
