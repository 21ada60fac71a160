//! What the shared machine passes ask about single instructions.

use ir::Type;
use isel::machine::{Address, Arg, Base, FlagSet, Kind, RegType, Role, Slack};

use super::forms::*;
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

pub fn relax(inst: &mut Inst, slack: Slack) {
    if !slack.live_flags.contains(FlagSet::CARRY)
        && let Some(better) = three_address(inst, slack).or_else(|| shorter(inst, slack))
    {
        *inst = Inst { loc: inst.loc, ..better };
    }
}

fn operand_type(form: &Form) -> Type {
    Type::int(form.encoding.bits.into())
}

/// `lea` spares a copy.
fn three_address(inst: &Inst, slack: Slack) -> Option<Inst> {
    let (form, &[Arg::Tied { def, input }, other]) = (inst.form, &inst.args[..]) else { return None };
    let sum = match other {
        _ if !slack.needs_copy || !slack.live_flags.is_empty() => return None,
        Arg::Use(other) if ADD.reg.contains(form) => Address::at(input).indexed(other, 1),
        Arg::Imm(offset) if ADD.imm.contains(form) => Address::at(input).plus(offset as i32),
        Arg::Imm(1) if SHL.imm.contains(form) => Address::at(input).indexed(input, 1),
        Arg::Imm(shift @ 2..=3) if SHL.imm.contains(form) => Address::new(Base::None, 0).indexed(input, 1 << shift),
        _ => return None,
    };
    Some(Inst::new(LEA.of(operand_type(form)), (Arg::Def(def), sum)))
}

fn shorter(inst: &Inst, slack: Slack) -> Option<Inst> {
    let (form, &[first, Arg::Imm(value)]) = (inst.form, &inst.args[..]) else { return None };
    let shorter = match value {
        0 if form.is(&MOV_IMM32) && slack.live_flags.is_empty() => &ZERO,
        1 if ADD.imm.contains(form) => INC.of(operand_type(form)),
        -1 if ADD.imm.contains(form) => DEC.of(operand_type(form)),
        _ => return None,
    };
    Some(Inst::new(shorter, (first,)))
}
