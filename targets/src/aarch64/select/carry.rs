//! Arithmetic that gives or takes a flag. Each flag is saved to a register here, and the `flags` pass undoes that.
//!
//! A borrow is the carry flag's inverse, so it is saved and restored by the inverse condition.

use ir::{InstId, Op, OverflowOp, Value};
use isel::machine::Cond;

use super::{compare, operand};
use crate::aarch64::Selector;
use crate::aarch64::forms::*;
use crate::aarch64::regs::cc;

pub fn overflow(sel: &mut Selector, inst: InstId, op: OverflowOp, a: Value, b: Value) {
    let (result, ty) = (sel.func.result(inst), sel.func.ty(a));
    let (adding, subtracting) = if sel.is_wanted(result) { (&ADDS, &SUBS) } else { (&CMN, &CMP) };
    let ((a, b), forms, opposite) = match op {
        OverflowOp::UAdd | OverflowOp::SAdd => (operand::ordered(sel, a, b), adding, subtracting),
        _ => ((a, b), subtracting, adding),
    };
    let by_constant = sel.func.as_i64(b).and_then(|b| operand::addend(ty, b, forms, opposite));
    let shaped = by_constant.unwrap_or_else(|| operand::for_arithmetic(sel, forms, b));
    let a = if forms.reg.contains(shaped.form) { operand::or_zero(sel, a) } else { sel.reg(a).into() };
    if sel.is_wanted(result) {
        let reg = shaped.after(a).emit(sel);
        sel.define(result, reg);
    } else {
        shaped.after(a).effect(sel);
    }
    let flag = match op {
        OverflowOp::UAdd => cc::CARRY,
        OverflowOp::USub => cc::BORROW,
        _ => cc::OVERFLOW,
    };
    define_flag(sel, inst, flag);
}

pub fn with_carry(sel: &mut Selector, inst: InstId) {
    let [a, b, carry] = sel.func.args_array(inst);
    let (restore, cond, plain, setting) = match sel.func.op(inst) {
        Op::AddCarry => (&RESTORE_CARRY, cc::CARRY, &ADC, &ADCS),
        _ => (&RESTORE_BORROW, cc::BORROW, &SBC, &SBCS),
    };
    let (ty, gives_flag) = (sel.func.ty(a), sel.is_wanted(sel.func.results(inst).at(1)));
    let result = if cond == cc::CARRY && !gives_flag && sel.func.as_u64(b) == Some(0) {
        // This takes any condition, not only the carry flag.
        let inputs = (sel.reg(a), compare::condition(sel, carry));
        sel.emit(CINC.of(ty), inputs)
    } else {
        let inputs = (operand::or_zero(sel, a), operand::or_zero(sel, b));
        let compared = matches!(sel.func.expr(carry), Some((Op::ICmp(predicate), _)) if cc::of(predicate) == cond);
        let held = compared.then(|| compare::condition(sel, carry));
        // A compare may have exchanged its operands, or moved its bound.
        if held != Some(cond) {
            let carry = held.map(|held| sel.emit(&CSET, (held,))).unwrap_or_else(|| sel.reg(carry));
            sel.effect(restore, (carry, cond));
        }
        sel.emit(if gives_flag { setting } else { plain }.of(ty), inputs)
    };
    sel.define(sel.func.result(inst), result);
    define_flag(sel, inst, cond);
}

/// Defines an instruction's second result as whether a condition holds now.
pub fn define_flag(sel: &mut Selector, inst: InstId, cond: Cond) {
    let flag = sel.func.results(inst).at(1);
    if sel.is_wanted(flag) {
        let saved = sel.emit(&CSET, (cond,));
        sel.define(flag, saved);
    }
}
