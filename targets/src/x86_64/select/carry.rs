//! Arithmetic that gives or takes a flag. Each flag is saved to a register here, and the `flags` pass undoes that.

use ir::{InstId, Op, OverflowOp, Signedness, Value};
use isel::machine::{Cond, Reg};

use super::{compare, integer, operand};
use crate::x86_64::Selector;
use crate::x86_64::forms::*;
use crate::x86_64::regs::cc;

pub fn overflow(sel: &mut Selector, inst: InstId, op: OverflowOp, a: Value, b: Value) {
    let (result, flag) = match op {
        OverflowOp::UAdd => (integer::alu(sel, &ADD, a, b), cc::CARRY),
        OverflowOp::SAdd => (integer::alu(sel, &ADD, a, b), cc::OVERFLOW),
        OverflowOp::USub if !sel.is_wanted(sel.func.result(inst)) => {
            compare::subtract(sel, a, b);
            return define_flag(sel, inst, cc::CARRY);
        }
        OverflowOp::USub => (integer::alu(sel, &SUB, a, b), cc::CARRY),
        OverflowOp::SSub => (integer::alu(sel, &SUB, a, b), cc::OVERFLOW),
        OverflowOp::UMul => (integer::multiply_wide(sel, Signedness::Unsigned, a, b).0, cc::OVERFLOW),
        OverflowOp::SMul => {
            let (a, b) = operand::ordered(sel, a, b);
            let inputs = (sel.reg(a), operand::wide(sel, b));
            (sel.emit(IMUL.of(sel.func.ty(a)), inputs), cc::OVERFLOW)
        }
    };
    define_with_flag(sel, inst, result, flag);
}

pub fn with_carry(sel: &mut Selector, inst: InstId) {
    let [a, b, carry] = sel.func.args_array(inst);
    let ((a, b), by_register, by_immediate) = match sel.func.op(inst) {
        Op::AddCarry => (operand::ordered(sel, a, b), &ADC, &ADC_IMM),
        _ => ((a, b), &SBB, &SBB_IMM),
    };
    let (forms, b) = match operand::immediate(sel, b) {
        Some(b) => (by_immediate, b.into()),
        None => (by_register, operand::wide(sel, b)),
    };
    let (form, a, carry) = (forms.of(sel.func.ty(a)), sel.reg(a), sel.reg(carry));
    sel.effect(&RESTORE_CARRY, (carry, 0, cc::CARRY));
    let result = sel.emit(form, (a, b));
    define_with_flag(sel, inst, result, cc::CARRY);
}

/// Defines an instruction's two results: a number, and whether a condition holds now.
pub fn define_with_flag(sel: &mut Selector, inst: InstId, number: Reg, cond: Cond) {
    sel.define(sel.func.result(inst), number);
    define_flag(sel, inst, cond);
}

fn define_flag(sel: &mut Selector, inst: InstId, cond: Cond) {
    let flag = sel.func.results(inst).at(1);
    if sel.is_wanted(flag) {
        let saved = sel.emit(&SETCC, (cond,));
        sel.define(flag, saved);
    }
}
