//! Integer arithmetic and logic.

use ir::{BinOp, InstId, Op, Signedness, Type, Value};
use isel::machine::{Address, Reg};

use super::{address, casts, constants, operand};
use crate::x86_64::Selector;
use crate::x86_64::forms::*;

pub fn alu_of(op: BinOp) -> Option<&'static Alu> {
    match op {
        BinOp::Add => Some(&ADD),
        BinOp::Sub => Some(&SUB),
        BinOp::And => Some(&AND),
        BinOp::Or => Some(&OR),
        BinOp::Xor => Some(&XOR),
        _ => None,
    }
}

pub fn binary(sel: &mut Selector, op: BinOp, result: Value, a: Value, b: Value) -> Reg {
    let ty = sel.func.ty(a);
    let (a, b) = if op.is_commutative() { operand::ordered(sel, a, b) } else { (a, b) };
    let is_sum = sel.is_addition(result);
    match op {
        _ if is_sum && let Some(sum) = address::of_sum(sel, a, b) => sel.emit(LEA.of(ty), (sum,)),
        _ if is_sum && operand::immediate(sel, b).is_some() => alu(sel, &ADD, a, b),
        BinOp::Mul => multiply(sel, a, b),
        BinOp::And if let Some(masked) = mask(sel, a, b) => masked,
        BinOp::Xor if operand::immediate(sel, b) == Some(-1) => {
            let a = sel.reg(a);
            sel.emit(NOT.of(ty), (a,))
        }
        BinOp::Sub if operand::immediate(sel, a) == Some(0) => {
            let b = sel.reg(b);
            sel.emit(NEG.of(ty), (b,))
        }
        _ => alu(sel, alu_of(op).expect("the operation is legal"), a, b),
    }
}

/// The plain instruction, which sets the flags too.
pub fn alu(sel: &mut Selector, forms: &'static Alu, a: Value, b: Value) -> Reg {
    let ty = sel.func.ty(a);
    let (a, b) = if forms.reg.of(ty).commutes { operand::ordered(sel, a, b) } else { (a, b) };
    let a = sel.reg(a);
    match operand::immediate(sel, b) {
        Some(b) => sel.emit(forms.imm.of(ty), (a, b)),
        None => {
            let b = operand::wide(sel, b);
            sel.emit(forms.reg.of(ty), (a, b))
        }
    }
}

/// An `and` whose mask allows a zero-extension, or 32 bits in place of 64.
fn mask(sel: &mut Selector, value: Value, mask: Value) -> Option<Reg> {
    let mask = u32::try_from(sel.func.as_u64(mask)?).ok()?;
    if let 0xff | 0xffff | 0xffff_ffff = mask {
        let low_part = operand::exact(sel, value);
        return Some(sel.emit(casts::zero_extension(Type::int(mask.count_ones())), (low_part,)));
    }
    let value = sel.reg(value);
    Some(sel.emit(AND.imm.of(Type::I32), (value, i64::from(mask as i32))))
}

fn multiply(sel: &mut Selector, a: Value, b: Value) -> Reg {
    let (ty, a) = (sel.func.ty(a), sel.reg(a));
    match operand::immediate(sel, b) {
        Some(factor) => multiply_by(sel, ty, a, factor),
        None => {
            let b = operand::wide(sel, b);
            sel.emit(IMUL.of(ty), (a, b))
        }
    }
}

/// `lea` and a shift take two cycles at most, and `imul` takes three.
pub fn multiply_by(sel: &mut Selector, ty: Type, value: Reg, factor: i64) -> Reg {
    let shift = factor.trailing_zeros();
    let odd = match factor.checked_shr(shift) {
        Some(1) => value,
        Some(odd @ (3 | 5 | 9)) => sel.emit(LEA.of(ty), (Address::at(value).indexed(value, odd as u8 - 1),)),
        _ if i32::try_from(factor).is_ok() => return sel.emit(IMUL_IMM.of(ty), (value, factor)),
        _ => {
            let factor = constants::integer(sel, factor as u64);
            return sel.emit(IMUL.of(ty), (factor, value));
        }
    };
    if shift == 0 { odd } else { sel.emit(SHL.imm.of(ty), (odd, i64::from(shift))) }
}

/// The low and the high half.
pub fn multiply_wide(sel: &mut Selector, signedness: Signedness, a: Value, b: Value) -> (Reg, Reg) {
    let forms = if signedness == Signedness::Signed { &IMUL_WIDE } else { &MUL_WIDE };
    // The operand in `rax` is overwritten, so it had best be one that dies.
    let is_spent = |value| sel.func.as_constant(value).is_some() || sel.func.use_count(value) == 1;
    let prefers_other = !operand::is_wide_load(sel, b) && (operand::is_wide_load(sel, a) || is_spent(b));
    let (in_rax, other) = if prefers_other { (b, a) } else { (a, b) };
    let inputs = (operand::wide(sel, other), sel.reg(in_rax));
    sel.emit_pair(forms.of(sel.func.ty(a)), inputs)
}

/// One instruction gives a quotient and a remainder. LLVM puts the two side by side where both are needed.
pub fn divide(sel: &mut Selector, inst: InstId, op: BinOp) {
    let func = sel.func;
    let are_twins = |division: InstId, remainder: InstId| {
        let ops = (func.op(division), func.op(remainder));
        matches!(
            ops,
            (Op::Binary(BinOp::UDiv), Op::Binary(BinOp::URem)) | (Op::Binary(BinOp::SDiv), Op::Binary(BinOp::SRem))
        ) && func.args(division) == func.args(remainder)
    };
    if let Some(division) = func.prev_inst(inst).filter(|&prev| are_twins(prev, inst)) {
        // Asking for the quotient has the division selected, which then defines this result too.
        sel.reg(func.result(division));
        return;
    }

    let [dividend, divisor] = func.args_array(inst);
    let (ty, low, divisor) = (func.ty(dividend), sel.reg(dividend), operand::wide(sel, divisor));
    let (forms, high) = match op {
        BinOp::SDiv | BinOp::SRem => (&IDIV, sel.emit(SIGN_INTO_RDX.of(ty), (low,))),
        _ => (&DIV, constants::integer(sel, 0)),
    };
    let (quotient, remainder) = sel.emit_pair(forms.of(ty), (divisor, low, high));
    sel.define(func.result(inst), if matches!(op, BinOp::UDiv | BinOp::SDiv) { quotient } else { remainder });
    if let Some(twin) = func.next_inst(inst).filter(|&next| are_twins(inst, next)) {
        sel.define(func.result(twin), remainder);
    }
}
