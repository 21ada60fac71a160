//! What the shared machine passes ask about single instructions.

use ir::Type;
use isel::machine::{Address, Arg, Base, Cond, FlagSet, Inputs, Kind, Reg, RegType, Role, Slack};

use super::forms::*;
use super::regs::cc;
use super::{Features, Form, Inst, X86_64};

pub fn active_bits(target: &X86_64, inst: &Inst) -> u32 {
    let form = inst.form;
    let width = u32::from(form.encoding.bits);
    let is_count = LZCNT.contains(form) || POPCNT.contains(form) || TZCNT.contains(form) && target.has(Features::BMI);
    match (form.kind, form.roles().first(), inst.args.get(1)) {
        (Kind::ZeroExtend(bits), ..) => bits.into(),
        (.., Some(&Arg::Imm(value @ 0..))) if form.is(&MOV_IMM32) || AND.imm.contains(form) => {
            64 - value.leading_zeros()
        }
        (.., Some(&Arg::Imm(amount))) if SHR.imm.contains(form) => width - amount as u32,
        _ if is_count => 7,
        // Given zero, these write nothing at all.
        _ if BSF.contains(form) || BSR.contains(form) || TZCNT.contains(form) => 64,
        (_, Some(&(Role::Def(ty) | Role::Tied(ty))), _) if ty == RegType::int(32) => 32,
        _ => 64,
    }
}

/// Only the zero flag is relied on, which these all set from their result.
pub fn leaves_same_flags(writer: &Form, result: Reg, compare: &Inst, cond: Cond) -> bool {
    let sets_zero_flag = || {
        [&ADD, &SUB, &AND, &OR, &XOR].iter().any(|alu| alu.reg.contains(writer) || alu.imm.contains(writer))
            || DEC.contains(writer)
    };
    matches!(cond, cc::EQUAL | cc::NOT_EQUAL)
        && compare.args[..] == [Arg::Use(result), Arg::Imm(0)]
        && compare.form.is(CMP_IMM.of(operand_type(writer)))
        && sets_zero_flag()
}

/// A count down becomes `dec`, whose zero flag can end the loop. Other adds become `lea`, so as not to disturb that.
pub fn sparing_carry(inst: &Inst) -> Option<Inst> {
    let is_count_down = inst.args.get(1) == Some(&Arg::Imm(-1));
    if is_count_down { stepping(inst) } else { three_address(inst) }
}

pub fn relax(inst: &mut Inst, Slack { live_flags, needs_copy }: Slack) {
    let better = match () {
        _ if let Some(test) = self_test(inst) => Some(test),
        _ if live_flags.contains(FlagSet::CARRY) => None,
        _ if live_flags.is_empty() && needs_copy => three_address(inst),
        _ if live_flags.is_empty() && inst.form.is(&MOV_IMM32) && inst.args[1] == Arg::Imm(0) => {
            Some(reformed(inst, &ZERO, (inst.args[0],)))
        }
        _ => stepping(inst),
    };
    if let Some(better) = better {
        *inst = better;
    }
}

fn operand_type(form: &Form) -> Type {
    Type::int(form.encoding.bits.into())
}

fn reformed(inst: &Inst, form: &'static Form, args: impl Inputs) -> Inst {
    Inst { loc: inst.loc, ..Inst::new(form, args) }
}

/// `lea` needs no copy of an operand that lives on, and writes no flags.
fn three_address(inst: &Inst) -> Option<Inst> {
    let (form, &[Arg::Tied { def, input }, other]) = (inst.form, &inst.args[..]) else { return None };
    let sum = match other {
        Arg::Use(other) if ADD.reg.contains(form) => Address::at(input).indexed(other, 1),
        Arg::Imm(offset) if ADD.imm.contains(form) => Address::at(input).plus(offset as i32),
        Arg::Imm(1) if SHL.imm.contains(form) => Address::at(input).indexed(input, 1),
        Arg::Imm(shift @ 2..=3) if SHL.imm.contains(form) => Address::new(Base::None, 0).indexed(input, 1 << shift),
        _ => return None,
    };
    Some(reformed(inst, LEA.of(operand_type(form)), (Arg::Def(def), sum)))
}

/// `inc` and `dec` are shorter than `add`, and do not write the carry.
fn stepping(inst: &Inst) -> Option<Inst> {
    let ty = || operand_type(inst.form);
    let form = match inst.args.get(1) {
        Some(Arg::Imm(1)) if ADD.imm.contains(inst.form) => INC.of(ty()),
        Some(Arg::Imm(-1)) if ADD.imm.contains(inst.form) => DEC.of(ty()),
        Some(Arg::Imm(1)) if ADD.mem_imm.contains(inst.form) => INC_MEMORY.of(ty()),
        Some(Arg::Imm(-1)) if ADD.mem_imm.contains(inst.form) => DEC_MEMORY.of(ty()),
        _ => return None,
    };
    Some(reformed(inst, form, (inst.args[0],)))
}

/// `test r, r` is a shorter `cmp r, 0`, for an operand that has turned out to be in a register.
fn self_test(inst: &Inst) -> Option<Inst> {
    let [operand @ Arg::Use(reg), Arg::Imm(0)] = inst.args[..] else { return None };
    (reg.physical().is_some() && CMP_IMM.contains(inst.form))
        .then(|| reformed(inst, TEST_SELF.of(operand_type(inst.form)), (operand,)))
}
