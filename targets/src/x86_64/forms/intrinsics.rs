//! The `llvm.x86.*` intrinsics that are one instruction. Their operands are its inputs, in order.

use super::*;
use crate::x86_64::Features;
use crate::x86_64::regs::XMM0;

pub struct Intrinsic {
    /// What follows `llvm.x86.`.
    pub name: &'static str,
    pub form: Form,
}

/// How names start, their extension, and the features of which any one will do. The first row that fits counts.
const EXTENSIONS: &[(&str, &str, Features)] = &[
    ("sse3.", "sse3", Features::SSE3),
    ("ssse3.", "ssse3", Features::SSSE3),
    ("sse41.", "sse4.1", Features::SSE41),
    ("sse42.crc32.", "sse4.2", Features::SSE42.union(Features::CRC32)),
    ("sse42.", "sse4.2", Features::SSE42),
    ("aesni.", "aes", Features::AES),
    ("pclmulqdq", "pclmul", Features::PCLMUL),
    ("sha", "sha", Features::SHA),
    ("bmi.bextr.", "bmi", Features::BMI),
    ("bmi.", "bmi2", Features::BMI2),
];

impl Intrinsic {
    /// The row for a call, whose last argument may be a constant.
    pub fn find(name: &str, immediate: Option<u64>) -> Option<&'static Self> {
        let mut rows = INTRINSICS.iter().filter(|row| row.name == name);
        // A compare in SSE's encoding would ignore the upper bits of its predicate.
        if name.contains(".cmp.") && immediate >= Some(8) { rows.next_back() } else { rows.next() }
    }

    /// The name of an extension that it needs and `features` lack.
    pub fn lacking(&self, features: Features) -> Option<&'static str> {
        if self.form.roles() == AVX_COMPARE.roles() {
            return (!features.contains(Features::AVX)).then_some("avx");
        }
        let &(_, extension, sufficient) = EXTENSIONS.iter().find(|row| self.name.starts_with(row.0))?;
        (!features.intersects(sufficient)).then_some(extension)
    }
}

/// Rows that share their roles and the end of their code.
macro_rules! intrinsics {
    ($($shared:expr, $operands:tt: $($name:literal $code:ident)*;)*) => {
        pastey::paste!(&[$($(Intrinsic { name: $name, form: coded([<$code $operands>], $shared) },)*)*])
    };
}

const TO_I32: Form = roles(&[Def(R32), RegOrMem(XMM)]);
const TO_I64: Form = roles(&[Def(R64), RegOrMem(XMM)]);
const CHECKSUM: Form = roles(&[Tied(R32), RegOrMem(R32)]);
const AVX_COMPARE: Form = roles(&[Def(XMM), Use(XMM), RegOrMem(XMM), Imm]);
const ORDERING: Form = roles(&[]).kind(Kind::Effect);

#[rustfmt::skip]
pub static INTRINSICS: &[Intrinsic] = intrinsics! {
    SSE, _xmm_xmmm128:
        "sse.min.ps" Minps "sse.max.ps" Maxps "sse2.min.pd" Minpd "sse2.max.pd" Maxpd
        "sse2.pmadd.wd" Pmaddwd "sse2.pmulh.w" Pmulhw "sse2.pmulhu.w" Pmulhuw "sse2.psad.bw" Psadbw
        "sse2.pavg.b" Pavgb "sse2.pavg.w" Pavgw
        "sse2.packsswb.128" Packsswb "sse2.packssdw.128" Packssdw "sse2.packuswb.128" Packuswb "sse41.packusdw" Packusdw
        "sse2.psll.w" Psllw "sse2.psll.d" Pslld "sse2.psll.q" Psllq "sse2.psra.w" Psraw "sse2.psra.d" Psrad
        "sse2.psrl.w" Psrlw "sse2.psrl.d" Psrld "sse2.psrl.q" Psrlq
        "sse3.addsub.ps" Addsubps "sse3.addsub.pd" Addsubpd
        "sse3.hadd.ps" Haddps "sse3.hadd.pd" Haddpd "sse3.hsub.ps" Hsubps "sse3.hsub.pd" Hsubpd
        "ssse3.phadd.w.128" Phaddw "ssse3.phadd.d.128" Phaddd "ssse3.phadd.sw.128" Phaddsw
        "ssse3.phsub.w.128" Phsubw "ssse3.phsub.d.128" Phsubd "ssse3.phsub.sw.128" Phsubsw
        "ssse3.psign.b.128" Psignb "ssse3.psign.w.128" Psignw "ssse3.psign.d.128" Psignd
        "ssse3.pshuf.b.128" Pshufb "ssse3.pmadd.ub.sw.128" Pmaddubsw "ssse3.pmul.hr.sw.128" Pmulhrsw;
    SSE, _xmm_xmmm32: "sse.min.ss" Minss "sse.max.ss" Maxss;
    SSE, _xmm_xmmm64: "sse2.min.sd" Minsd "sse2.max.sd" Maxsd "sse2.cvtsd2ss" Cvtsd2ss;
    IN_PLACE, _xmm_xmmm32: "sse.rcp.ss" Rcpss "sse.rsqrt.ss" Rsqrtss;
    UNARY, _xmm_xmmm128:
        "sse.rcp.ps" Rcpps "sse.rsqrt.ps" Rsqrtps "sse2.cvtps2dq" Cvtps2dq "sse2.cvttps2dq" Cvttps2dq
        "sse2.cvtpd2dq" Cvtpd2dq "sse2.cvttpd2dq" Cvttpd2dq "sse2.cvtpd2ps" Cvtpd2ps "sse41.phminposuw" Phminposuw;
    UNARY_IMM, _xmm_xmmm128_imm8: "sse41.round.ps" Roundps "sse41.round.pd" Roundpd;
    BINARY_IMM, _xmm_xmmm128_imm8:
        "sse.cmp.ps" Cmpps "sse2.cmp.pd" Cmppd "sse41.dpps" Dpps "sse41.dppd" Dppd "sse41.mpsadbw" Mpsadbw;
    BINARY_IMM, _xmm_xmmm32_imm8: "sse.cmp.ss" Cmpss "sse41.round.ss" Roundss;
    BINARY_IMM, _xmm_xmmm64_imm8: "sse2.cmp.sd" Cmpsd "sse41.round.sd" Roundsd;
    AVX_COMPARE, _xmm_xmm_xmmm128_imm8: "sse.cmp.ps" VEX_Vcmpps "sse2.cmp.pd" VEX_Vcmppd;
    AVX_COMPARE, _xmm_xmm_xmmm32_imm8: "sse.cmp.ss" VEX_Vcmpss;
    AVX_COMPARE, _xmm_xmm_xmmm64_imm8: "sse2.cmp.sd" VEX_Vcmpsd;
    // From memory it would take another lane.
    roles(&[Tied(XMM), Use(XMM), Imm]), _xmm_xmmm32_imm8: "sse41.insertps" Insertps;
    BY_XMM0, _xmm_xmmm128: "sse41.pblendvb" Pblendvb "sse41.blendvps" Blendvps "sse41.blendvpd" Blendvpd;
    SIGNS, _r32_xmm: "sse2.pmovmskb.128" Pmovmskb "sse.movmsk.ps" Movmskps "sse2.movmsk.pd" Movmskpd;
    TO_I32, _r32_xmmm32: "sse.cvtss2si" Cvtss2si "sse.cvttss2si" Cvttss2si;
    TO_I64, _r64_xmmm32: "sse.cvtss2si64" Cvtss2si "sse.cvttss2si64" Cvttss2si;
    TO_I32, _r32_xmmm64: "sse2.cvtsd2si" Cvtsd2si "sse2.cvttsd2si" Cvttsd2si;
    TO_I64, _r64_xmmm64: "sse2.cvtsd2si64" Cvtsd2si "sse2.cvttsd2si64" Cvttsd2si;
    roles(&[Tied(R32), RegOrMem(R8)]), _r32_rm8: "sse42.crc32.32.8" Crc32;
    roles(&[Tied(R32), RegOrMem(R16)]), _r32_rm16: "sse42.crc32.32.16" Crc32;
    CHECKSUM, _r32_rm32: "sse42.crc32.32.32" Crc32;
    roles(&[Tied(R64), RegOrMem(R64)]), _r64_rm64: "sse42.crc32.64.64" Crc32;
    roles(&[Use(XMM), RegOrMem(XMM), Imm, Out(RCX)]).writes(ALL), _xmm_xmmm128_imm8: "sse42.pcmpistri128" Pcmpistri;
    roles(&[Use(XMM), RegOrMem(XMM), Imm, Out(XMM0)]).writes(ALL), _xmm_xmmm128_imm8: "sse42.pcmpistrm128" Pcmpistrm;
    roles(&[Use(XMM), In(RAX), RegOrMem(XMM), In(RDX), Imm, Out(RCX)]).writes(ALL), _xmm_xmmm128_imm8: "sse42.pcmpestri128" Pcmpestri;
    roles(&[Use(XMM), In(RAX), RegOrMem(XMM), In(RDX), Imm, Out(XMM0)]).writes(ALL), _xmm_xmmm128_imm8: "sse42.pcmpestrm128" Pcmpestrm;
    compare(&[Use(XMM), RegOrMem(XMM)]), _xmm_xmmm128: "sse41.ptest" Ptest;
    roles(&[Def(XMM), Mem]), _xmm_m128: "sse3.ldu.dq" Lddqu;
    roles(&[Mem]), _m32: "sse.ldmxcsr" Ldmxcsr "sse.stmxcsr" Stmxcsr;
    roles(&[Mem]), _m8: "sse2.clflush" Clflush;
    SSE, _xmm_xmmm128:
        "aesni.aesenc" Aesenc "aesni.aesenclast" Aesenclast "aesni.aesdec" Aesdec "aesni.aesdeclast" Aesdeclast
        "sha1msg1" Sha1msg1 "sha1msg2" Sha1msg2 "sha1nexte" Sha1nexte "sha256msg1" Sha256msg1 "sha256msg2" Sha256msg2;
    UNARY, _xmm_xmmm128: "aesni.aesimc" Aesimc;
    UNARY_IMM, _xmm_xmmm128_imm8: "aesni.aeskeygenassist" Aeskeygenassist;
    BINARY_IMM, _xmm_xmmm128_imm8: "pclmulqdq" Pclmulqdq "sha1rnds4" Sha1rnds4;
    BY_XMM0, _xmm_xmmm128: "sha256rnds2" Sha256rnds2;
    roles(&[Def(R32), Use(R32), RegOrMem(R32)]), _r32_r32_rm32: "bmi.pdep.32" VEX_Pdep "bmi.pext.32" VEX_Pext;
    roles(&[Def(R64), Use(R64), RegOrMem(R64)]), _r64_r64_rm64: "bmi.pdep.64" VEX_Pdep "bmi.pext.64" VEX_Pext;
    roles(&[Def(R32), RegOrMem(R32), Use(R32)]).writes(ALL), _r32_rm32_r32: "bmi.bzhi.32" VEX_Bzhi "bmi.bextr.32" VEX_Bextr;
    roles(&[Def(R64), RegOrMem(R64), Use(R64)]).writes(ALL), _r64_rm64_r64: "bmi.bzhi.64" VEX_Bzhi "bmi.bextr.64" VEX_Bextr;
    roles(&[Out(RAX), Out(RDX)]).kind(Kind::Effect), "": "rdtsc" Rdtsc;
    roles(&[Out(RAX), Out(RDX), In(RCX)]).kind(Kind::Effect), "": "xgetbv" Xgetbv;
    ORDERING, "": "sse.sfence" Sfence "sse2.lfence" Lfence "sse2.mfence" Mfence "sse2.pause" Pause;
};
