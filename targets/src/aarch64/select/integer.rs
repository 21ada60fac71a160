//! Addition, subtraction and logic.

use ir::{BinOp, CastOp, Op, Type, Value};
use isel::machine::Reg;

use super::{bit_fields, compare, constants, multiply, operand};
use crate::aarch64::Selector;
use crate::aarch64::declare::{Arithmetic, Logic};
use crate::aarch64::forms::*;
use crate::aarch64::operand::Shift;

pub fn binary(sel: &mut Selector, op: BinOp, result: Value, a: Value, b: Value) -> Reg {
    let (a, b) = if op.is_commutative() { operand::ordered(sel, a, b) } else { (a, b) };
    let ty = sel.func.ty(a);
    match op {
        _ if ty == Type::I1
            && let Some(boolean) = compare::boolean(sel, result) =>
        {
            boolean
        }
        BinOp::Add => add(sel, a, b),
        BinOp::Sub => subtract(sel, a, b),
        BinOp::And if let Some(field) = bit_fields::select(sel, result) => field,
        BinOp::Or if let Some(merged) = bit_fields::insert(sel, a, b).or_else(|| bit_fields::insert(sel, b, a)) => {
            merged
        }
        BinOp::Or if sel.is_addition(result) && sel.func.as_int(b).is_some() && operand::mask(sel, b).is_none() => {
            add(sel, a, b)
        }
        BinOp::Xor if inverted(sel, result).is_some() => match sel.foldable(a) {
            Some((Op::Binary(BinOp::Xor), &[x, y])) => with_logic(sel, &EON, x, y),
            _ => operand::for_logic(sel, &MVN, a).emit(sel),
        },
        _ => logic(sel, op, a, b),
    }
}

fn add(sel: &mut Selector, a: Value, b: Value) -> Reg {
    let ty = sel.func.ty(a);
    for (sum, term) in [(a, b), (b, a)] {
        if let Some(result) = multiply::accumulate(sel, BinOp::Add, sum, term) {
            return result;
        }
        if let Some((Op::Cast(CastOp::ZExt), &[flag])) = sel.foldable(term)
            && compare::is_in_flags(sel, flag)
        {
            let inputs = (sel.reg(sum), compare::condition(sel, flag));
            return sel.emit(CINC.of(ty), inputs);
        }
    }
    match sel.func.as_i64(b) {
        Some(constant) => {
            let a = sel.reg(a);
            add_constant(sel, ty, a, constant)
        }
        None => with_arithmetic(sel, &ADD, a, b),
    }
}

/// Two additions reach 24 bits, and need no register for the constant.
pub fn add_constant(sel: &mut Selector, ty: Type, value: Reg, constant: i64) -> Reg {
    let low = constant % (1 << 12);
    match [constant, constant - low, low].map(|part| operand::addend(ty, part, &ADD, &SUB)) {
        [Some(whole), ..] => whole.after(value).emit(sel),
        [_, Some(high), Some(low)] if !constants::is_cheap(ty, constant) => {
            let partial = high.after(value).emit(sel);
            low.after(partial).emit(sel)
        }
        _ => {
            let constant = constants::of_type(sel, ty, constant);
            sel.emit(ADD.reg.of(ty), (value, constant))
        }
    }
}

fn subtract(sel: &mut Selector, a: Value, b: Value) -> Reg {
    if let Some(result) = multiply::accumulate(sel, BinOp::Sub, a, b) {
        result
    } else if let Some(constant) = sel.func.as_i64(b) {
        let (ty, a) = (sel.func.ty(a), sel.reg(a));
        add_constant(sel, ty, a, constant.wrapping_neg())
    } else if sel.func.as_u64(a) == Some(0) && !matches!(operand::shifted(sel, b), Some((_, Shift::Rotate, _))) {
        operand::for_logic(sel, &NEG, b).emit(sel)
    } else {
        with_arithmetic(sel, &SUB, a, b)
    }
}

fn with_arithmetic(sel: &mut Selector, forms: &Arithmetic, a: Value, b: Value) -> Reg {
    let a = sel.reg(a);
    operand::for_arithmetic(sel, forms, b).after(a).emit(sel)
}

pub fn logic(sel: &mut Selector, op: BinOp, a: Value, b: Value) -> Reg {
    let (plain, inverting, by_mask) = match op {
        BinOp::And => (&AND, &BIC, &AND_IMM),
        BinOp::Or => (&ORR, &ORN, &ORR_IMM),
        _ => (&EOR, &EON, &EOR_IMM),
    };
    let folded_inverse = |value| sel.foldable(value).and(inverted(sel, value));
    if let Some(mask) = operand::mask(sel, b) {
        let inputs = (sel.reg(a), mask);
        sel.emit(by_mask.of(sel.func.ty(a)), inputs)
    } else if let Some((a, b)) = folded_inverse(b).map(|b| (a, b)).or(folded_inverse(a).map(|a| (b, a))) {
        with_logic(sel, inverting, a, b)
    } else {
        with_logic(sel, plain, a, b)
    }
}

fn with_logic(sel: &mut Selector, forms: &Logic, a: Value, b: Value) -> Reg {
    let a = sel.reg(a);
    operand::for_logic(sel, forms, b).after(a).emit(sel)
}

/// What `value` is the complement of. Not for an `i1`, whose upper bits must stay clear.
pub fn inverted(sel: &Selector, value: Value) -> Option<Value> {
    let [inner, ones] = sel.func.match_op(value, Op::Binary(BinOp::Xor))?;
    (sel.func.as_i64(ones) == Some(-1) && sel.func.ty(value) != Type::I1).then_some(inner)
}

/// What `value`, which has no other user, is the negation of.
pub fn negated(sel: &Selector, value: Value) -> Option<Value> {
    let (Op::Binary(BinOp::Sub), &[zero, inner]) = sel.foldable(value)? else { return None };
    (sel.func.as_u64(zero) == Some(0)).then_some(inner)
}
