//! Every instruction form that minicc uses. Adding one adds a row.
//!
//! Operands are in Intel's order. A [`Family`] has a form for each width, and `N` in its roles stands for that width.

use iced_x86::Code::{self, *};
use ir::Type;
use isel::machine::Role::{self, *};
use isel::machine::{FlagSet, Kind, RegSet, RegType};

use super::Form;
use super::encoding::{Encoding, Prefix, Pseudo};
use super::regs::{CALLER_SAVED, R11, RAX, RCX, RDI, RDX, RSI};
use crate::forms::Group;

const N: RegType = RegType::int(0);
const R8: RegType = RegType::int(8);
const R16: RegType = RegType::int(16);
const R32: RegType = RegType::int(32);
const R64: RegType = RegType::int(64);
const XMM: RegType = RegType::float(128);

const ALL: FlagSet = FlagSet::ALL;

/// The forms for the widest `K` of 8, 16, 32 and 64 bits.
pub struct Family<const K: usize>([Form; K]);
/// For 32 and 64 bits: integers, or `float` and `double`.
pub type Wide = Family<2>;
pub type Sized = Family<4>;

impl<const K: usize> Family<K> {
    /// The narrowest form that is wide enough for an element of `ty`.
    pub fn of(&self, ty: Type) -> &Form {
        &self.0[(K - 1).saturating_sub((64 / ty.element_bits()).ilog2() as usize)]
    }

    /// The same, in a family that lacks some widths.
    pub fn get(&self, ty: Type) -> Option<&Form> {
        Some(self.of(ty)).filter(|form| form.encoding.code != INVALID)
    }

    pub fn contains(&self, form: &Form) -> bool {
        self.0.iter().any(|member| member.is(form))
    }
}

const fn form(code: Code, roles: &[Role]) -> Form {
    Form::new(Encoding::new(code), roles)
}

/// What the members of a family share.
const fn roles(roles: &[Role]) -> Form {
    form(INVALID, roles)
}

const fn pseudo(pseudo: Pseudo, roles: &[Role]) -> Form {
    Form::new(Encoding { pseudo: Some(pseudo), ..Encoding::new(INVALID) }, roles)
}

/// Its first operand is also its second, as in `xor eax, eax`.
const fn doubled(form: Form) -> Form {
    form.encoded(Encoding { doubles_first: true, ..form.encoding })
}

const fn prefixed(prefix: Prefix, form: Form) -> Form {
    form.encoded(Encoding { prefix: Some(prefix), ..form.encoding })
}

const fn family<const K: usize>(codes: [Code; K], shared: Form) -> Family<K> {
    with_imm8(codes, [INVALID; K], shared)
}

/// A family with other codes for immediates that fit a byte.
const fn with_imm8<const K: usize>(codes: [Code; K], short: [Code; K], shared: Form) -> Family<K> {
    let mut forms = [shared; K];
    let mut index = 0;
    while index < K {
        let bits = 64 >> (K - 1 - index);
        let encoding = Encoding { code: codes[index], short: short[index], bits, ..shared.encoding };
        forms[index] = shared.with_width(bits).encoded(encoding);
        index += 1;
    }
    Family(forms)
}

/// The four shapes of a two-operand integer instruction.
pub struct Alu {
    pub reg: Wide,
    pub imm: Wide,
    /// These two change memory in place.
    pub mem_reg: Sized,
    pub mem_imm: Sized,
}

pub struct Shift {
    pub imm: Wide,
    pub cl: Wide,
}

macro_rules! by_register {
    ($op:ident, $shared:expr) => {
        pastey::paste!(family([[<$op _r32_rm32>], [<$op _r64_rm64>]], $shared))
    };
}

macro_rules! by_immediate {
    ($op:ident, $shared:expr) => {
        pastey::paste!(with_imm8([[<$op _rm32_imm32>], [<$op _rm64_imm32>]], [[<$op _rm32_imm8>], [<$op _rm64_imm8>]], $shared))
    };
    (sized $op:ident, $shared:expr) => {
        pastey::paste!(with_imm8(
            [[<$op _rm8_imm8>], [<$op _rm16_imm16>], [<$op _rm32_imm32>], [<$op _rm64_imm32>]],
            [INVALID, [<$op _rm16_imm8>], [<$op _rm32_imm8>], [<$op _rm64_imm8>]],
            $shared,
        ))
    };
}

macro_rules! into_memory {
    ($op:ident, $shared:expr) => {
        pastey::paste!(family([[<$op _rm8_r8>], [<$op _rm16_r16>], [<$op _rm32_r32>], [<$op _rm64_r64>]], $shared))
    };
}

macro_rules! alu {
    ($op:ident $(, $commutes:ident)?) => {
        Alu {
            reg: by_register!($op, roles(&[Tied(N), RegOrMem(N)]).writes(ALL)$(.$commutes())?),
            imm: by_immediate!($op, roles(&[Tied(N), Imm]).writes(ALL)),
            mem_reg: into_memory!($op, roles(&[Mem, Use(N)]).writes(ALL)),
            mem_imm: by_immediate!(sized $op, roles(&[Mem, Imm]).writes(ALL)),
        }
    };
}

macro_rules! shift {
    ($op:ident) => {
        pastey::paste!(Shift {
            imm: family([[<$op _rm32_imm8>], [<$op _rm64_imm8>]], roles(&[Tied(N), Imm]).writes(ALL)),
            cl: family([[<$op _rm32_CL>], [<$op _rm64_CL>]], roles(&[Tied(N), Fixed(RCX, R8)]).writes(ALL)),
        })
    };
    (double $op:ident) => {
        pastey::paste!(Shift {
            imm: family([[<$op _rm32_r32_imm8>], [<$op _rm64_r64_imm8>]], roles(&[Tied(N), Use(N), Imm]).writes(ALL)),
            cl: family([[<$op _rm32_r32_CL>], [<$op _rm64_r64_CL>]], roles(&[Tied(N), Use(N), Fixed(RCX, R8)]).writes(ALL)),
        })
    };
}

macro_rules! scalar {
    ($op:ident, $shared:expr) => {
        pastey::paste!(family([[<$op ss_xmm_xmmm32>], [<$op sd_xmm_xmmm64>]], $shared))
    };
}

impl<const K: usize> Group<Encoding> for Family<K> {
    fn forms(&self) -> Vec<&Form> {
        self.0.iter().filter(|form| form.encoding.code != INVALID).collect()
    }
}

impl Group<Encoding> for Alu {
    fn forms(&self) -> Vec<&Form> {
        [self.reg.forms(), self.imm.forms(), self.mem_reg.forms(), self.mem_imm.forms()].concat()
    }
}

impl Group<Encoding> for Shift {
    fn forms(&self) -> Vec<&Form> {
        [self.imm.forms(), self.cl.forms()].concat()
    }
}

// These use the macros above.
mod intrinsics;
mod vector;

#[cfg(test)]
pub use intrinsics::INTRINSICS;
pub use intrinsics::Intrinsic;
pub use vector::*;

/// The forms that selection gives.
pub fn selected() -> impl Iterator<Item = &'static Form> {
    on_scalars().chain(on_lanes())
}

const BINARY: Form = roles(&[Tied(N), RegOrMem(N)]).writes(ALL);
const COUNT: Form = roles(&[Def(N), RegOrMem(N)]).writes(ALL);
const BY_COUNT: Form = roles(&[Def(N), RegOrMem(N), Use(N)]);
const WIDE_PRODUCT: Form = roles(&[RegOrMem(N), In(RAX), Out(RAX), Out(RDX)]).writes(ALL);
const DIVISION: Form = roles(&[RegOrMem(N), In(RAX), In(RDX), Out(RAX), Out(RDX)]).writes(ALL).kind(Kind::Effect);
const SSE: Form = roles(&[Tied(XMM), RegOrMem(XMM)]);
/// These leave the upper lanes of their result alone. Working in place spares a wait for some older value.
const IN_PLACE: Form = doubled(roles(&[Tied(XMM)]));
const X87: Form = roles(&[Mem]);

const fn compare(operands: &[Role]) -> Form {
    roles(operands).writes(ALL).kind(Kind::Compare)
}

const fn sse(code: Code) -> Form {
    form(code, &[Tied(XMM), RegOrMem(XMM)])
}

/// It works on the top of the x87 stack, which is empty again at the end of each selected instruction.
const fn on_x87_stack(code: Code) -> Form {
    form(code, &[]).kind(Kind::Effect)
}

forms! {
    fn on_scalars;

    STATEMENT: Form = pseudo(Pseudo::Statement, &[]).writes(ALL).kind(Kind::Effect);
    MARKER: Form = pseudo(Pseudo::Marker, &[]).kind(Kind::Effect);

    MOV_IMM32: Form = form(Mov_r32_imm32, &[Def(R32), Imm]).encoded(Encoding { bits: 32, ..Encoding::new(Mov_r32_imm32) });
    MOV_SIGNED_IMM32: Form = form(Mov_rm64_imm32, &[Def(R64), Imm]);
    MOV_IMM64: Form = form(Mov_r64_imm64, &[Def(R64), Imm]);
    MOV64: Form = form(Mov_r64_rm64, &[Def(R64), RegOrMem(R64)]);
    MOV32: Form = form(Mov_r32_rm32, &[Def(R32), RegOrMem(R32)]).kind(Kind::ZeroExtend(32));
    MOVZX16: Form = form(Movzx_r32_rm16, &[Def(R32), RegOrMem(R16)]).kind(Kind::ZeroExtend(16));
    MOVZX8: Form = form(Movzx_r32_rm8, &[Def(R32), RegOrMem(R8)]).kind(Kind::ZeroExtend(8));
    MOVSX32: Form = form(Movsxd_r64_rm32, &[Def(R64), RegOrMem(R32)]);
    MOVSX16: Wide = family([Movsx_r32_rm16, Movsx_r64_rm16], roles(&[Def(N), RegOrMem(R16)]));
    MOVSX8: Wide = family([Movsx_r32_rm8, Movsx_r64_rm8], roles(&[Def(N), RegOrMem(R8)]));
    LOAD_FROM_THREAD: Form = prefixed(Prefix::Fs, form(Mov_r64_rm64, &[Def(R64), Mem]));
    STORE: Sized = into_memory!(Mov, roles(&[Mem, Use(N)]));
    STORE_IMM: Sized = family([Mov_rm8_imm8, Mov_rm16_imm16, Mov_rm32_imm32, Mov_rm64_imm32], roles(&[Mem, Imm]));
    LEA: Wide = family([Lea_r32_m, Lea_r64_m], roles(&[Def(N), Mem]).kind(Kind::Address));
    REP_MOVSB: Form = prefixed(Prefix::Rep, form(Movsb_m8_m8, &[In(RDI), In(RSI), In(RCX)]))
        .clobbers(RegSet::of(&[RDI, RSI, RCX])).kind(Kind::Effect);

    ADD: Alu = alu!(Add, commutes);
    SUB: Alu = alu!(Sub);
    AND: Alu = alu!(And, commutes);
    OR: Alu = alu!(Or, commutes);
    XOR: Alu = alu!(Xor, commutes);
    ADC: Wide = by_register!(Adc, BINARY.reads(FlagSet::CARRY).commutes());
    ADC_IMM: Wide = by_immediate!(Adc, roles(&[Tied(N), Imm]).writes(ALL).reads(FlagSet::CARRY));
    SBB: Wide = by_register!(Sbb, BINARY.reads(FlagSet::CARRY));
    SBB_IMM: Wide = by_immediate!(Sbb, roles(&[Tied(N), Imm]).writes(ALL).reads(FlagSet::CARRY));
    INC: Wide = family([Inc_rm32, Inc_rm64], roles(&[Tied(N)]).writes(FlagSet::REST));
    DEC: Wide = family([Dec_rm32, Dec_rm64], roles(&[Tied(N)]).writes(FlagSet::REST));
    INC_MEMORY: Sized = family([Inc_rm8, Inc_rm16, Inc_rm32, Inc_rm64], roles(&[Mem]).writes(FlagSet::REST));
    DEC_MEMORY: Sized = family([Dec_rm8, Dec_rm16, Dec_rm32, Dec_rm64], roles(&[Mem]).writes(FlagSet::REST));
    NEG: Wide = family([Neg_rm32, Neg_rm64], roles(&[Tied(N)]).writes(ALL));
    NOT: Wide = family([Not_rm32, Not_rm64], roles(&[Tied(N)]));

    IMUL: Wide = by_register!(Imul, BINARY.commutes());
    IMUL_IMM: Wide = with_imm8(
        [Imul_r32_rm32_imm32, Imul_r64_rm64_imm32],
        [Imul_r32_rm32_imm8, Imul_r64_rm64_imm8],
        roles(&[Def(N), RegOrMem(N), Imm]).writes(ALL),
    );
    MUL_WIDE: Wide = family([Mul_rm32, Mul_rm64], WIDE_PRODUCT);
    IMUL_WIDE: Wide = family([Imul_rm32, Imul_rm64], WIDE_PRODUCT);
    DIV: Wide = family([Div_rm32, Div_rm64], DIVISION);
    IDIV: Wide = family([Idiv_rm32, Idiv_rm64], DIVISION);
    SIGN_INTO_RDX: Wide = family([Cdq, Cqo], roles(&[In(RAX), Out(RDX)]));

    SHL: Shift = shift!(Shl);
    SHR: Shift = shift!(Shr);
    SAR: Shift = shift!(Sar);
    ROL: Shift = shift!(Rol);
    ROR: Shift = shift!(Ror);
    SHLD: Shift = shift!(double Shld);
    SHRD: Shift = shift!(double Shrd);
    BSWAP: Wide = family([Bswap_r32, Bswap_r64], roles(&[Tied(N)]));
    BSF: Wide = by_register!(Bsf, COUNT);
    BSR: Wide = by_register!(Bsr, COUNT);
    /// Without BMI it runs as `bsf`.
    TZCNT: Wide = by_register!(Tzcnt, COUNT);
    LZCNT: Wide = by_register!(Lzcnt, COUNT);
    POPCNT: Wide = by_register!(Popcnt, COUNT);

    ANDN: Wide = family([VEX_Andn_r32_r32_rm32, VEX_Andn_r64_r64_rm64], roles(&[Def(N), Use(N), RegOrMem(N)]).writes(ALL));
    BLSR: Wide = by_register!(VEX_Blsr, COUNT);
    BLSI: Wide = by_register!(VEX_Blsi, COUNT);
    BZHI: Wide = family([VEX_Bzhi_r32_rm32_r32, VEX_Bzhi_r64_rm64_r64], BY_COUNT.writes(ALL));
    SHLX: Wide = family([VEX_Shlx_r32_rm32_r32, VEX_Shlx_r64_rm64_r64], BY_COUNT);
    SHRX: Wide = family([VEX_Shrx_r32_rm32_r32, VEX_Shrx_r64_rm64_r64], BY_COUNT);
    SARX: Wide = family([VEX_Sarx_r32_rm32_r32, VEX_Sarx_r64_rm64_r64], BY_COUNT);
    RORX: Wide = family([VEX_Rorx_r32_rm32_imm8, VEX_Rorx_r64_rm64_imm8], roles(&[Def(N), RegOrMem(N), Imm]));
    /// The high half comes first.
    MULX: Wide = family([VEX_Mulx_r32_r32_rm32, VEX_Mulx_r64_r64_rm64], roles(&[Def(N), Def(N), RegOrMem(N), In(RDX)]));
    LOAD_SWAPPED: Wide = family([Movbe_r32_m32, Movbe_r64_m64], roles(&[Def(N), Mem]));
    STORE_SWAPPED: Wide = family([Movbe_m32_r32, Movbe_m64_r64], roles(&[Mem, Use(N)]));

    CMP: Sized = family([Cmp_r8_rm8, Cmp_r16_rm16, Cmp_r32_rm32, Cmp_r64_rm64], compare(&[Use(N), RegOrMem(N)]));
    CMP_IMM: Sized = by_immediate!(sized Cmp, compare(&[RegOrMem(N), Imm]));
    TEST: Sized = into_memory!(Test, compare(&[RegOrMem(N), Use(N)]));
    TEST_IMM: Sized = family([Test_rm8_imm8, Test_rm16_imm16, Test_rm32_imm32, Test_rm64_imm32], compare(&[RegOrMem(N), Imm]));
    BT: Wide = family([Bt_rm32_r32, Bt_rm64_r64], compare(&[Use(N), Use(N)]));
    BT64_IMM: Form = form(Bt_rm64_imm8, &[Use(R64), Imm]).writes(ALL).kind(Kind::Compare);
    SETCC: Form = form(Seto_rm8, &[Def(R8), Cond]).kind(Kind::SaveFlag);
    RESTORE_NONZERO: Form = doubled(form(Test_rm8_r8, &[Use(R8), Cond])).writes(ALL).kind(Kind::RestoreFlag);
    RESTORE_CARRY: Form = form(Bt_rm32_imm8, &[Use(R32), Imm, Cond]).writes(ALL).kind(Kind::RestoreFlag);
    CMOV: Wide = family([Cmovo_r32_rm32, Cmovo_r64_rm64], roles(&[Tied(N), RegOrMem(N), Cond]).commutes());
    CMOV_XMM: Form = pseudo(Pseudo::MoveIf, &[Tied(XMM), RegOrMem(XMM), Cond]).commutes();

    XCHG: Sized = into_memory!(Xchg, roles(&[Mem, Tied(N)]));
    LOCK_XADD: Sized = into_memory!(Xadd, prefixed(Prefix::Lock, roles(&[Mem, Tied(N)]).writes(ALL)));
    LOCK_CMPXCHG: Sized = into_memory!(Cmpxchg, prefixed(Prefix::Lock, roles(&[Mem, Use(N), In(RAX), Out(RAX)]).writes(ALL)));
    MFENCE: Form = form(Mfence, &[]).kind(Kind::Effect);
    /// By how long the data should stay in the caches.
    PREFETCH: Family<4> = family([Prefetchnta_m8, Prefetcht2_m8, Prefetcht1_m8, Prefetcht0_m8], roles(&[Mem]));

    JMP: Form = form(Jmp_rel8_64, &[Target]).kind(Kind::Jump);
    JCC: Form = form(Jo_rel8_64, &[Cond, Target]).kind(Kind::Branch);
    JMP_INDIRECT: Form = form(Jmp_rm64, &[Use(R64)]).kind(Kind::IndirectJump);
    CALL: Form = form(Call_rel32_64, &[Target]).clobbers(CALLER_SAVED).writes(ALL).kind(Kind::Call);
    CALL_INDIRECT: Form = form(Call_rm64, &[RegOrMem(R64)]).clobbers(CALLER_SAVED).writes(ALL).kind(Kind::Call);
    FIND_THREAD_LOCAL: Form =
        pseudo(Pseudo::FindThreadLocal, &[Target, Out(RAX)]).clobbers(CALLER_SAVED).writes(ALL).kind(Kind::Call);
    SET_JUMP: Form = pseudo(Pseudo::SetJump, &[Out(RAX), In(RDI)]).clobbers(CALLER_SAVED).writes(ALL).kind(Kind::Call);
    LONG_JUMP: Form = pseudo(Pseudo::LongJump, &[In(RDI)]).kind(Kind::Effect);
    ENDBR: Form = form(Endbr64, &[]).kind(Kind::Effect);
    TAIL_CALL: Form = form(Jmp_rel32_64, &[Target]).kind(Kind::Exit);
    TAIL_CALL_INDIRECT: Form = form(Jmp_rm64, &[Fixed(R11, R64)]).kind(Kind::Exit);
    RET: Form = form(Retnq, &[]).kind(Kind::Exit);
    UNREACHABLE: Form = form(Ud2, &[]).kind(Kind::Halt);
    TRAP: Form = form(Ud2, &[]).kind(Kind::Effect);
    BREAKPOINT: Form = form(Int3, &[]).kind(Kind::Effect);
    /// The allocator does not see the stack and frame pointers, so it makes no difference how these name them.
    GET_RESERVED: Form = form(Mov_rm64_r64, &[Def(R64), Use(R64)]);
    SET_RESERVED: Form = form(Mov_rm64_r64, &[Use(R64), Use(R64)]).kind(Kind::Effect);
    GROW_STACK: Form = pseudo(Pseudo::GrowStack, &[Tied(R64)]).writes(ALL).kind(Kind::Effect);

    LOAD_MOVUPS: Form = form(Movups_xmm_xmmm128, &[Def(XMM), Mem]);
    STORE_MOVUPS: Form = form(Movups_xmmm128_xmm, &[Mem, Use(XMM)]);
    LOAD_SCALAR: Wide = scalar!(Mov, roles(&[Def(XMM), Mem]));
    STORE_SCALAR: Wide = family([Movss_xmmm32_xmm, Movsd_xmmm64_xmm], roles(&[Mem, Use(XMM)]));
    MERGE_SCALAR: Wide = scalar!(Mov, roles(&[Tied(XMM), Use(XMM)]));
    TO_XMM: Wide = family([Movd_xmm_rm32, Movq_xmm_rm64], roles(&[Def(XMM), Use(N)]));
    FROM_XMM: Wide = family([Movd_rm32_xmm, Movq_rm64_xmm], roles(&[Def(N), Use(XMM)]));
    ZERO_XMM: Form = doubled(form(Xorps_xmm_xmmm128, &[Def(XMM)]));

    FADD: Wide = scalar!(Add, SSE.commutes());
    FSUB: Wide = scalar!(Sub, SSE);
    FMUL: Wide = scalar!(Mul, SSE.commutes());
    FDIV: Wide = scalar!(Div, SSE);
    FMIN: Wide = scalar!(Min, SSE);
    FMAX: Wide = scalar!(Max, SSE);
    SQRT: Wide = scalar!(Sqrt, IN_PLACE);
    UCOMI: Wide = scalar!(Ucomi, compare(&[Use(XMM), RegOrMem(XMM)]));
    /// By the operand's type.
    TO_OTHER_FLOAT: Wide = family([Cvtss2sd_xmm_xmmm32, Cvtsd2ss_xmm_xmmm64], IN_PLACE);
    /// These four by the integer's type.
    INT_TO_FLOAT: Wide = family([Cvtsi2ss_xmm_rm32, Cvtsi2ss_xmm_rm64], roles(&[Tied(XMM), RegOrMem(N)]));
    INT_TO_DOUBLE: Wide = family([Cvtsi2sd_xmm_rm32, Cvtsi2sd_xmm_rm64], roles(&[Tied(XMM), RegOrMem(N)]));
    FLOAT_TO_INT: Wide = family([Cvttss2si_r32_xmmm32, Cvttss2si_r64_xmmm32], roles(&[Def(N), RegOrMem(XMM)]));
    DOUBLE_TO_INT: Wide = family([Cvttsd2si_r32_xmmm64, Cvttsd2si_r64_xmmm64], roles(&[Def(N), RegOrMem(XMM)]));

    ANDPS: Form = sse(Andps_xmm_xmmm128).commutes();
    ORPS: Form = sse(Orps_xmm_xmmm128).commutes();
    XORPS: Form = sse(Xorps_xmm_xmmm128).commutes();
    PEXTRW: Form = form(Pextrw_r32_xmm_imm8, &[Def(R32), Use(XMM), Imm]);
    PINSRW: Form = form(Pinsrw_xmm_r32m16_imm8, &[Tied(XMM), RegOrMem(R32), Imm]);

    FLD: Wide = family([Fld_m32fp, Fld_m64fp], X87);
    FLD80: Form = form(Fld_m80fp, &[Mem]);
    FILD: Wide = family([Fild_m32int, Fild_m64int], X87);
    FSTP: Wide = family([Fstp_m32fp, Fstp_m64fp], X87);
    FSTP80: Form = form(Fstp_m80fp, &[Mem]);
    FISTP: Wide = family([Fistp_m32int, Fistp_m64int], X87);
    FNSTCW: Form = form(Fnstcw_m2byte, &[Mem]);
    FLDCW: Form = form(Fldcw_m2byte, &[Mem]);
    FADDP: Form = on_x87_stack(Faddp_sti_st0);
    FSUBP: Form = on_x87_stack(Fsubp_sti_st0);
    FMULP: Form = on_x87_stack(Fmulp_sti_st0);
    FDIVP: Form = on_x87_stack(Fdivp_sti_st0);
    FSQRT: Form = on_x87_stack(Fsqrt);
    FUCOMIP: Form = on_x87_stack(Fucomip_st0_sti).writes(ALL);
    FPOP: Form = on_x87_stack(Fstp_sti);
}

forms! {
    /// The forms that come only after register allocation.
    #[cfg(test)]
    fn of_frames;

    MOVAPS: Form = form(Movaps_xmm_xmmm128, &[Def(XMM), RegOrMem(XMM)]);
    TEST_SELF: Sized = into_memory!(Test, doubled(compare(&[Use(N)])));
    ZERO: Form = doubled(form(Xor_r32_rm32, &[Def(R32)])).writes(ALL);
    PUSH: Form = form(Push_r64, &[Use(R64)]);
    POP: Form = form(Pop_r64, &[Def(R64)]);
}

/// The two halves of [`FIND_THREAD_LOCAL`].
pub static PADDED_LEA: Form = prefixed(Prefix::Padding(&[0x66]), form(Lea_r64_m, &[Def(R64), Mem]));
pub static PADDED_CALL: Form = prefixed(Prefix::Padding(&[0x66, 0x66, 0x48]), form(Call_rel32_64, &[Target]));

/// The prefetch for LLVM's locality, from 0 to 3.
pub fn prefetch(locality: u64) -> &'static Form {
    &PREFETCH.0[locality.min(3) as usize]
}
