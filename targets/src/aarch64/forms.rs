//! Every instruction form that minicc uses. Adding one adds a row; `declare` says how to read them.

mod vector;

use isel::machine::Role::{self, Def, Fixed, In, Out, RegOrImm, Tied, Use};
use isel::machine::{FlagSet, Kind, RegSet, RegType};

pub use self::vector::*;

use super::Form;
use super::declare::*;
use super::encoding::Pseudo;
use super::operand::Operand::{self, *};
use super::operand::Syntax;
use super::operand::fields::*;
use super::regs::{CALLER_SAVED, HALF_SAVED, x};

/// The forms that selection gives.
pub fn selected() -> impl Iterator<Item = &'static Form> {
    on_scalars().chain(on_lanes())
}

const ALL: FlagSet = FlagSet::ALL;

const UNARY: Form = takes(&[RD, RN]);
const BINARY: Form = takes(&[RD, RN, RM]);
const MASKING: Form = takes(&[RD, RN, Mask]);
const EXTRACTING: Form = takes(&[RD, RN, FromBit, TakenBits]);
const PLACING: Form = takes(&[RD, RN, ToBit, PlacedBits]);
const CHOOSING: Form = takes(&[RD, RN, RM, Cond]);
const CHANGING_IF: Form = takes(&[RD, scalar(Use(R), N | M), InverseCond]);
const FLOAT_UNARY: Form = takes(&[FD, FN]);
const FLOAT_BINARY: Form = takes(&[FD, FN, FM]);
const FUSED: Form = takes(&[FD, FN, FM, FA]);
const ATOMIC: Form =
    takes(&[scalar(RegOrImm(R), M), RD, Pointer, Ordering { acquire: 23, release: 22 }]).kind(Kind::Effect);
const STORING_EXCLUSIVE: Form = takes(&[scalar(Def(W), M), RT, Pointer]).kind(Kind::Effect);
const CALLING: Form = calling(&[FAR], CALLER_SAVED);

/// The flags that a conditional compare leaves if it does not compare.
const NZCV: Operand = Unsigned { at: 0, bits: 4 };
const IMM5: Operand = Unsigned { at: 16, bits: 5 };
const IMM6: Operand = Unsigned { at: 10, bits: 6 };
const BARRIER_OPTION: Operand = Unsigned { at: 8, bits: 4 };
const FAR: Operand = Target { bits: 26 };
const NEAR: Operand = Target { bits: 19 };
const WHOLE: RegType = RegType::float(128);
const HALF: RegType = RegType::float(16);
const SINGLE: RegType = RegType::float(32);
const DOUBLE: RegType = RegType::float(64);

const fn compare(operands: &'static [Operand]) -> Form {
    takes(operands).writes(ALL).kind(Kind::Compare)
}

const fn restore(operands: &'static [Operand]) -> Form {
    takes(operands).writes(ALL).kind(Kind::RestoreFlag)
}

const fn effect(operands: &'static [Operand]) -> Form {
    takes(operands).kind(Kind::Effect)
}

const fn calling(operands: &'static [Operand], clobbers: RegSet) -> Form {
    takes(operands).clobbers(clobbers).writes(ALL).kind(Kind::Call)
}

/// A loop, whose operands have fixed registers since its result is written before they are last read.
const fn looping(kind: Pseudo, roles: &[Role], clobbers: RegSet) -> Form {
    pseudo(kind, roles).clobbers(clobbers).writes(ALL).kind(Kind::Effect)
}

forms! {
    fn on_scalars;

    STATEMENT: Form = pseudo(Pseudo::Statement, &[]).writes(ALL).kind(Kind::Effect);
    MARKER: Form = pseudo(Pseudo::Marker, &[]).kind(Kind::Effect);
    BARRIER: Form = pseudo(Pseudo::Barrier, &[]).kind(Kind::Effect);
    CONSTANT: Form = pseudo(Pseudo::Constant, &[Def(X), Role::Imm]);
    ADDRESS_OF: Form = pseudo(Pseudo::AddressOf, &[Def(X), Role::Mem]).kind(Kind::Address);

    ADD: Arithmetic = arithmetic!(add, FlagSet::empty());
    SUB: Arithmetic = arithmetic!(sub, FlagSet::empty());
    ADDS: Arithmetic = arithmetic!(adds, ALL);
    SUBS: Arithmetic = arithmetic!(subs, ALL);
    ADC: Family = ints!((adc r, r, r), BINARY.reads(FlagSet::CARRY));
    SBC: Family = ints!((sbc r, r, r), BINARY.reads(FlagSet::CARRY));
    ADCS: Family = ints!((adcs r, r, r), BINARY.reads(FlagSet::CARRY).writes(ALL));
    SBCS: Family = ints!((sbcs r, r, r), BINARY.reads(FlagSet::CARRY).writes(ALL));
    NEG: Logic = Logic { reg: ints!((neg r, r), takes(&[RD, RM])), shifted: ints!((neg r, r), takes(&[RD, RM, Shifted])) };
    MVN: Logic = Logic { reg: ints!((mvn r, r), takes(&[RD, RM])), shifted: ints!((mvn r, r), takes(&[RD, RM, Shifted])) };

    AND: Logic = logic!(and);
    ORR: Logic = logic!(orr);
    EOR: Logic = logic!(eor);
    BIC: Logic = logic!(bic);
    ORN: Logic = logic!(orn);
    EON: Logic = logic!(eon);
    AND_IMM: Family = ints!((and r, r, 1), MASKING);
    ORR_IMM: Family = ints!((orr r, r, 1), MASKING);
    EOR_IMM: Family = ints!((eor r, r, 1), MASKING);

    MUL: Family = ints!((mul r, r, r), BINARY);
    MADD: Family = ints!((madd r, r, r, r), takes(&[RD, RN, RM, RA]));
    MSUB: Family = ints!((msub r, r, r, r), takes(&[RD, RN, RM, RA]));
    UMULL: Form = form!((umull x0, w0, w0), takes(&[RD, WN, WM]));
    SMULL: Form = form!((smull x0, w0, w0), takes(&[RD, WN, WM]));
    UMADDL: Form = form!((umaddl x0, w0, w0, x0), takes(&[RD, WN, WM, RA]));
    SMADDL: Form = form!((smaddl x0, w0, w0, x0), takes(&[RD, WN, WM, RA]));
    UMSUBL: Form = form!((umsubl x0, w0, w0, x0), takes(&[RD, WN, WM, RA]));
    SMSUBL: Form = form!((smsubl x0, w0, w0, x0), takes(&[RD, WN, WM, RA]));
    UMULH: Form = form!((umulh r, r, r), BINARY);
    SMULH: Form = form!((smulh r, r, r), BINARY);
    UDIV: Family = ints!((udiv r, r, r), BINARY);
    SDIV: Family = ints!((sdiv r, r, r), BINARY);

    LSL: Family = ints!((lsl r, r, r), BINARY);
    LSR: Family = ints!((lsr r, r, r), BINARY);
    ASR: Family = ints!((asr r, r, r), BINARY);
    ROR: Family = ints!((ror r, r, r), BINARY);
    LSL_IMM: Family = ints!((lsl r, r, 1), takes(&[RD, RN, LeftShift]));
    LSR_IMM: Family = ints!((lsr r, r, 1), takes(&[RD, RN, FromBit]));
    ASR_IMM: Family = ints!((asr r, r, 1), takes(&[RD, RN, FromBit]));
    ROR_IMM: Family = ints!((ror r, r, 1), takes(&[RD, scalar(Use(R), N | M), IMM6]));
    EXTR: Family = ints!((extr r, r, r, 1), takes(&[RD, RN, RM, IMM6]));
    UBFX: Family = ints!((ubfx r, r, 1, 1), EXTRACTING);
    SBFX: Family = ints!((sbfx r, r, 1, 1), EXTRACTING);
    UBFIZ: Family = ints!((ubfiz r, r, 1, 1), PLACING);
    SBFIZ: Family = ints!((sbfiz r, r, 1, 1), PLACING);
    BFXIL: Family = ints!((bfxil r, r, 1, 1), takes(&[scalar(Tied(R), D), RN, FromBit, TakenBits]));
    BFI: Family = ints!((bfi r, r, 1, 1), takes(&[scalar(Tied(R), D), RN, ToBit, PlacedBits]));
    UXTB: Form = form!(w0, 32, 32, (uxtb r, r), UNARY.kind(Kind::ZeroExtend(8)));
    UXTH: Form = form!(w0, 32, 32, (uxth r, r), UNARY.kind(Kind::ZeroExtend(16)));
    MOV32: Form = form!(w0, 32, 32, (orr r, wzr, r), spelled("mov", takes(&[RD, RM]).kind(Kind::ZeroExtend(32))));
    LOW_BIT: Form = form!(w0, 32, 32, (and r, r, 1), takes(&[RD, RN, Literal("#1")]).kind(Kind::ZeroExtend(1)));
    SXTB: Family = ints!((sxtb r, w0), takes(&[RD, WN]));
    SXTH: Family = ints!((sxth r, w0), takes(&[RD, WN]));
    SXTW: Form = form!((sxtw r, w0), takes(&[RD, WN]));
    CLZ: Family = ints!((clz r, r), UNARY);
    RBIT: Family = ints!((rbit r, r), UNARY);
    REV: Family = ints!((rev r, r), UNARY);

    CMP: Arithmetic = arithmetic!(cmp);
    CMN: Arithmetic = arithmetic!(cmn);
    TST: Logic = Logic { reg: ints!((tst r, r), compare(&[RN, RM])), shifted: ints!((tst r, r), compare(&[RN, RM, Shifted])) };
    TST_IMM: Family = ints!((tst r, 1), compare(&[RN, Mask]));
    CCMP: Family = ints!((ccmp r, r, 0, eq), takes(&[RN, RM, NZCV, Cond]).writes(ALL));
    CCMP_IMM: Family = ints!((ccmp r, 0, 0, eq), takes(&[RN, IMM5, NZCV, Cond]).writes(ALL));
    CCMN_IMM: Family = ints!((ccmn r, 0, 0, eq), takes(&[RN, IMM5, NZCV, Cond]).writes(ALL));
    CSET: Form = form!(w0, 32, 32, (cset r, eq), takes(&[RD, InverseCond]).kind(Kind::SaveFlag));
    RESTORE_NONZERO: Form = form!((cmp w0, 0), restore(&[WN, Literal("#0"), Implicit(Role::Cond)]));
    RESTORE_CARRY: Form = form!((cmp w0, 1), restore(&[WN, Literal("#1"), Implicit(Role::Cond)]));
    RESTORE_BORROW: Form = form!((cmp wzr, w0), restore(&[Literal("wzr"), WM, Implicit(Role::Cond)]));
    CSETM: Family = ints!((csetm r, eq), takes(&[RD, InverseCond]));
    CSEL: Family = ints!((csel r, r, r, eq), CHOOSING);
    CSINC: Family = ints!((csinc r, r, r, eq), CHOOSING);
    CSINV: Family = ints!((csinv r, r, r, eq), CHOOSING);
    CSNEG: Family = ints!((csneg r, r, r, eq), CHOOSING);
    CINC: Family = ints!((cinc r, r, eq), CHANGING_IF);

    LOAD: Family = sized!((ldr r, [x0, 8]), takes(&[RD, Memory]));
    LDRSB: Family = family!([w0 32 8 (ldrsb r, [x0, 8]), x0 64 8 (ldrsb r, [x0, 8])], takes(&[RD, Memory]));
    LDRSH: Family = family!([w0 32 16 (ldrsh r, [x0, 8]), x0 64 16 (ldrsh r, [x0, 8])], takes(&[RD, Memory]));
    LDRSW: Family = family!([x0 64 32 (ldrsw r, [x0, 8])], takes(&[RD, Memory]));
    STORE: Family = sized!((str r, [x0, 8]), takes(&[RT, Memory]));
    LOAD_FLOAT: Family = family!([h0 16, s0 32, d0 64, q0 128] (ldr r, [x0, 16]), takes(&[FD, Memory]));
    STORE_FLOAT: Family = family!([h0 16, s0 32, d0 64, q0 128] (str r, [x0, 16]), takes(&[FT, Memory]));
    PRFM: Form = form!((prfum 0, [x0]), effect(&[Prefetch, Pointer]));
    COPY_BYTES: Form = looping(Pseudo::CopyBytes, &[In(x(13)), In(x(14)), In(x(15))], RegSet::of(&[x(13), x(14), x(15)]));

    LDAR: Family = sized!((ldar r, [x0]), effect(&[RD, Pointer]));
    STLR: Family = sized!((stlr r, [x0]), effect(&[RT, Pointer]));
    DMB: Form = form!((dmb ish), effect(&[Literal("ish")]));
    DMB_LOADS: Form = form!((dmb ishld), effect(&[Literal("ishld")]));
    /// The pointer, the expected and the new value, the old one, and a packed `exclusive::Loop`.
    COMPARE_AND_SWAP: Form = looping(Pseudo::CompareAndSwap, &[In(x(13)), In(x(14)), In(x(15)), Out(x(17)), Role::Imm], RegSet::EMPTY);
    /// The pointer, the operand, the old value, and the same.
    READ_MODIFY_WRITE: Form = looping(Pseudo::ReadModifyWrite, &[In(x(13)), In(x(14)), Out(x(17)), Role::Imm], RegSet::of(&[x(15)]));
    CAS: Family = sized!((cas r, r, [x0]), effect(&[scalar(Tied(R), M), RT, Pointer, Ordering { acquire: 22, release: 15 }]));
    SWP: Family = sized!((swp r, r, [x0]), ATOMIC);
    LDADD: Family = sized!((ldadd r, r, [x0]), ATOMIC);
    LDCLR: Family = sized!((ldclr r, r, [x0]), ATOMIC);
    LDSET: Family = sized!((ldset r, r, [x0]), ATOMIC);
    LDEOR: Family = sized!((ldeor r, r, [x0]), ATOMIC);
    LDSMAX: Family = sized!((ldsmax r, r, [x0]), ATOMIC);
    LDSMIN: Family = sized!((ldsmin r, r, [x0]), ATOMIC);
    LDUMAX: Family = sized!((ldumax r, r, [x0]), ATOMIC);
    LDUMIN: Family = sized!((ldumin r, r, [x0]), ATOMIC);

    B: Form = form!((b 0), takes(&[FAR]).kind(Kind::Jump));
    B_COND: Form = form!((b.eq 0), takes(&[BranchCond, NEAR]).kind(Kind::Branch));
    CBZ: Family = ints!((cbz r, 0), takes(&[RT, ZeroCond, NEAR]).kind(Kind::Branch));
    /// The wider form tests the upper 32 bits.
    TBZ: Family = family!([w0 32 32 (tbz r, 0, 0), x0 64 64 (tbz r, 32, 0)], takes(&[RT, TestedBit, ZeroCond, Target { bits: 14 }]).kind(Kind::Branch));
    BR: Form = form!((br r), takes(&[RN]).kind(Kind::IndirectJump));
    BL: Form = form!((bl 0), CALLING);
    BLR: Form = form!((blr r), calling(&[RN], CALLER_SAVED));
    TAIL_CALL: Form = form!((b 0), takes(&[FAR]).kind(Kind::Exit));
    /// The epilogue leaves this register alone.
    TAIL_CALL_INDIRECT: Form = form!((br r), takes(&[scalar(Fixed(x(17), X), N)]).kind(Kind::Exit));
    RET: Form = form!((ret), takes(&[]).kind(Kind::Exit));
    UNREACHABLE: Form = form!((brk 1), takes(&[Literal("#1")]).kind(Kind::Halt));
    BRK: Form = form!((brk 1), effect(&[Unsigned { at: 5, bits: 16 }]));

    /// To or from the stack and frame pointers, which the allocator does not see.
    GET_RESERVED: Form = form!((add r, sp, 0), spelled("mov", effect(&[RD, RN_OR_SP])));
    SET_RESERVED: Form = form!((add r, sp, 0), spelled("mov", effect(&[scalar(Use(R), D), RN_OR_SP])));
    GROW_STACK: Form = pseudo(Pseudo::GrowStack, &[Use(X)]).writes(ALL).kind(Kind::Effect);
    THREAD_POINTER: Form = form!((mrs r, 0x5e82), takes(&[RD, Literal("tpidr_el0")]));
    VIRTUAL_COUNT: Form = form!((mrs r, 0x5f02), effect(&[RD, Literal("cntvct_el0")]));
    FLOAT_CONTROL: Form = form!((mrs r, 0x5a20), effect(&[RD, Literal("fpcr")]));
    HINT: Form = form!((hint 0), effect(&[Unsigned { at: 5, bits: 7 }]));
    ISB: Form = form!((isb 0), effect(&[BARRIER_OPTION]));
    DSB: Form = form!((dsb 0), effect(&[BARRIER_OPTION]));
    DMB_ANY: Form = form!((dmb 0), effect(&[BARRIER_OPTION]));
    ADD_HIGH_BITS: Form = form!((add r, r, 0, lsl 12), takes(&[RD, RN_OR_SP, HighBits]).kind(Kind::Address));
    ADD_LOW_BITS: Form = form!((add r, r, 0), takes(&[RD, RN_OR_SP, LowBits]).kind(Kind::Address));
    /// Gives the variable's distance from the thread pointer. The resolver preserves all else.
    FIND_THREAD_LOCAL: Form =
        pseudo(Pseudo::FindThreadLocal, &[Role::Target, Out(x(0))]).clobbers(RegSet::of(&[x(1)])).writes(ALL).kind(Kind::Call);

    FMOV_IMM: Family = floats!((fmov r, 1.0), takes(&[FD, SmallFloat]));
    MOVI: Family = family!([v0 64 8 (movi v0.b8, 0), v0 128 8 (movi v0.b16, 0)], takes(&[VD, Byte]));
    FMOV_IN: Family = family!([s0 32 32 (fmov r, w0), d0 64 64 (fmov r, x0)], takes(&[FD, RN]));
    FMOV_OUT: Family = family!([s0 32 32 (fmov w0, r), d0 64 64 (fmov x0, r)], takes(&[RD, FN]));
    FADD: Family = floats!((fadd r, r, r), FLOAT_BINARY);
    FSUB: Family = floats!((fsub r, r, r), FLOAT_BINARY);
    FMUL: Family = floats!((fmul r, r, r), FLOAT_BINARY);
    FDIV: Family = floats!((fdiv r, r, r), FLOAT_BINARY);
    FMIN: Family = floats!((fmin r, r, r), FLOAT_BINARY);
    FMAX: Family = floats!((fmax r, r, r), FLOAT_BINARY);
    FMINNM: Family = floats!((fminnm r, r, r), FLOAT_BINARY);
    FMAXNM: Family = floats!((fmaxnm r, r, r), FLOAT_BINARY);
    FMADD: Family = floats!((fmadd r, r, r, r), FUSED);
    FMSUB: Family = floats!((fmsub r, r, r, r), FUSED);
    FNMADD: Family = floats!((fnmadd r, r, r, r), FUSED);
    FNMSUB: Family = floats!((fnmsub r, r, r, r), FUSED);
    FNEG: Family = floats!((fneg r, r), FLOAT_UNARY);
    FABS: Family = floats!((fabs r, r), FLOAT_UNARY);
    FSQRT: Family = floats!((fsqrt r, r), FLOAT_UNARY);
    FRINTM: Family = floats!((frintm r, r), FLOAT_UNARY);
    FRINTP: Family = floats!((frintp r, r), FLOAT_UNARY);
    FRINTZ: Family = floats!((frintz r, r), FLOAT_UNARY);
    FRINTX: Family = floats!((frintx r, r), FLOAT_UNARY);
    FRINTI: Family = floats!((frinti r, r), FLOAT_UNARY);
    FRINTA: Family = floats!((frinta r, r), FLOAT_UNARY);
    FRINTN: Family = floats!((frintn r, r), FLOAT_UNARY);
    FCMP: Family = floats!((fcmp r, r), compare(&[FN, FM]));
    FCMP_ZERO: Family = floats!((fcmp r, 0.0), compare(&[FN, Literal("#0.0")]));
    FCCMP: Family = floats!((fccmp r, r, 0, eq), takes(&[FN, FM, NZCV, Cond]).writes(ALL));
    FCSEL: Family = floats!((fcsel r, r, r, eq), takes(&[FD, FN, FM, Cond]));
    /// These three by the result's type.
    FROM_HALF: Family = floats!((fcvt r, h0), takes(&[FD, scalar(Use(HALF), N)]));
    FROM_SINGLE: Family = family!([h0 16, d0 64] (fcvt r, s0), takes(&[FD, scalar(Use(SINGLE), N)]));
    FROM_DOUBLE: Family = family!([h0 16, s0 32] (fcvt r, d0), takes(&[FD, scalar(Use(DOUBLE), N)]));
    /// These eight by the float's type.
    SCVTF32: Family = floats!((scvtf r, w0), takes(&[FD, WN]));
    UCVTF32: Family = floats!((ucvtf r, w0), takes(&[FD, WN]));
    SCVTF64: Family = floats!((scvtf r, x0), takes(&[FD, scalar(Use(X), N)]));
    UCVTF64: Family = floats!((ucvtf r, x0), takes(&[FD, scalar(Use(X), N)]));
    FCVTZS32: Family = floats!((fcvtzs w0, r), takes(&[scalar(Def(W), D), FN]));
    FCVTZU32: Family = floats!((fcvtzu w0, r), takes(&[scalar(Def(W), D), FN]));
    FCVTZS64: Family = floats!((fcvtzs x0, r), takes(&[scalar(Def(X), D), FN]));
    FCVTZU64: Family = floats!((fcvtzu x0, r), takes(&[scalar(Def(X), D), FN]));

    CNT: Form = form!(v0, 64, 8, (cnt v0.b8, v0.b8), takes(&[VD, VN]));
    ADDV: Form = form!(v0, 64, 8, (addv b0, v0.b8), takes(&[scalar(Def(RegType::float(8)), D), VN]));
    /// These and the rest by the lane's type.
    DUP: Family = family!(
        [v0 128 8 (dup v0.b16, w0), v0 128 16 (dup v0.h8, w0), v0 128 32 (dup v0.s4, w0)],
        takes(&[VD, WN])
    );
    DUP64: Form = form!(v0, 128, 64, (dup v0.d2, x0), takes(&[VD, scalar(Use(X), N)]));
    DUP_LANE: Family = family!(
        [v0 128 8 (dup v0.b16, v0.b[0]), v0 128 16 (dup v0.h8, v0.h[0]), v0 128 32 (dup v0.s4, v0.s[0]), v0 128 64 (dup v0.d2, v0.d[0])],
        takes(&[VD, element(Use(F), N), Lane])
    );
    LANE_TO_INT: Family = family!(
        [w0 32 8 (umov r, v0.b[0]), w0 32 16 (umov r, v0.h[0]), w0 32 32 (mov r, v0.s[0]), x0 64 64 (mov r, v0.d[0])],
        takes(&[RD, element(Use(WHOLE), N), Lane])
    );
    LANE_TO_FLOAT: Family =
        family!([s0 32 32 (mov r, v0.s[0]), d0 64 64 (mov r, v0.d[0])], takes(&[FD, element(Use(WHOLE), N), Lane]));
    INT_TO_LANE: Family = family!(
        [w0 32 8 (mov v0.b[0], r), w0 32 16 (mov v0.h[0], r), w0 32 32 (mov v0.s[0], r), x0 64 64 (mov v0.d[0], r)],
        takes(&[element(Tied(WHOLE), D), Lane, RN])
    );
    LANE_TO_LANE: Family = family!(
        [v0 128 8 (mov v0.b[0], v0.b[0]), v0 128 16 (mov v0.h[0], v0.h[0]), v0 128 32 (mov v0.s[0], v0.s[0]), v0 128 64 (mov v0.d[0], v0.d[0])],
        takes(&[element(Tied(F), D), Lane, element(Use(F), N), SourceLane])
    );
}

forms! {
    /// The forms that come in after selection.
    #[cfg(test)]
    fn added_later;

    BL_WIDE: Form = form!((bl 0), CALLING.clobbers(CALLER_SAVED.union(HALF_SAVED)));
    BLR_WIDE: Form = form!((blr r), calling(&[RN], CALLER_SAVED.union(HALF_SAVED)));
    BLR_DESCRIPTOR: Form = form!((blr r), effect(&[RN, Descriptor]));

    NOP: Form = form!((nop), takes(&[]));
    MOV: Form = form!((orr r, xzr, r), spelled("mov", takes(&[RD, RM])));
    MOV_VECTOR: Form = form!(v0, 128, 8, (mov v0.b16, v0.b16), takes(&[VD, vector(Use(F), N | M)]));
    MOVZ: Family = ints!((movz r, 0), spelled("mov", takes(&[RD, Half { is_inverted: false }])));
    MOVN: Family = ints!((movn r, 0), spelled("mov", takes(&[RD, Half { is_inverted: true }])));
    MOV_MASK: Family = family!([w0 32 32 (orr r, wzr, 1), x0 64 64 (orr r, xzr, 1)], spelled("mov", takes(&[RD, Mask])));
    MOVK: Family = ints!((movk r, 0), takes(&[scalar(Tied(R), D), Unsigned { at: 5, bits: 16 }, HalfShift]));
    ADRP: Form = form!((adrp r, 0), takes(&[RD, Page]));
    /// Only with an extension, here one that changes nothing, may these name the stack pointer.
    ADD_TO_SP: Form = form!((add r, r, r, uxtx 0), takes(&[RD, RN_OR_SP, RM, Literal("uxtx")]));
    SUB_FROM_SP: Form = form!((sub r, r, r, uxtx 0), takes(&[RD, RN_OR_SP, RM, Literal("uxtx")]));
    CMP_SP: Form = form!((cmp r, r, uxtx 0), compare(&[RN_OR_SP, RM, Literal("uxtx")]));
    PROBE: Form = form!((ldr xzr, [x0, 8]), effect(&[Literal("xzr"), Memory]));

    LOAD_PAIR: Family = family!([w0 32 32 (ldp r, w1, [x0, 16]), x0 64 64 (ldp r, x1, [x0, 16])], takes(&[RD, scalar(Def(R), A), PairMemory]));
    LDPSW: Family = family!([x0 64 32 (ldpsw r, x1, [x0, 16])], takes(&[RD, scalar(Def(R), A), PairMemory]));
    STORE_PAIR: Family = ints!((stp r, r, [x0, 16]), takes(&[RT, RA, PairMemory]));
    LOAD_FLOAT_PAIR: Family = family!([s0 32, d0 64, q0 128] (ldp r, r, [x0, 16]), takes(&[FD, scalar(Def(F), A), PairMemory]));
    STORE_FLOAT_PAIR: Family = family!([s0 32, d0 64, q0 128] (stp r, r, [x0, 16]), takes(&[FT, FA, PairMemory]));

    LDXR: Family = sized!((ldxr r, [x0]), effect(&[RD, Pointer]));
    LDAXR: Family = sized!((ldaxr r, [x0]), effect(&[RD, Pointer]));
    STXR: Family = sized!((stxr w1, r, [x2]), STORING_EXCLUSIVE);
    STLXR: Family = sized!((stlxr w1, r, [x2]), STORING_EXCLUSIVE);
}
