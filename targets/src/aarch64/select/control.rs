//! Branches and selects.

use ir::{BinOp, CastOp, InstId, IntPredicate, Op, Signedness, Type, Value};
use isel::machine::{Address, Arg, Bank, Cond, Reg, RegType};

use super::{casts, compare, integer, operand, vector};
use crate::aarch64::Selector;
use crate::aarch64::declare::Family;
use crate::aarch64::forms::*;
use crate::aarch64::regs::cc;

pub fn branch(sel: &mut Selector, condition: Value) {
    let (bare, then) = (sel.bare_condition(condition), sel.successors()[0]);
    let Some(ZeroTest { value, bit, cond }) = zero_test(sel, bare.value) else {
        let cond = compare::condition(sel, condition);
        sel.effect(&B_COND, (cond, then));
        return;
    };
    let cond = if bare.is_negated { cond.inverse() } else { cond };
    match bit {
        Some(bit) => {
            let reg = sel.reg(value);
            sel.effect(TBZ.of(Type::int(bit + 1)), (reg, i64::from(bit), cond, then));
        }
        None => {
            let reg = casts::extend(sel, value, Type::I32, super::memory::natural_extension(sel, value));
            sel.effect(CBZ.of(sel.func.ty(value)), (reg, cond, then));
        }
    }
}

/// A condition that asks whether a value, or one bit of it, is zero or is not.
struct ZeroTest {
    value: Value,
    bit: Option<u32>,
    cond: Cond,
}

fn zero_test(sel: &Selector, condition: Value) -> Option<ZeroTest> {
    use IntPredicate::*;
    let (func, is_set) = (sel.func, cc::IS_ZERO.inverse());
    let (predicate, value, constant) = match func.expr(condition) {
        Some((Op::ICmp(predicate), &[value, constant])) => (predicate, value, func.as_i64(constant)?),
        Some((Op::Cast(CastOp::Trunc), &[value])) => return Some(ZeroTest { value, bit: Some(0), cond: is_set }),
        _ => {
            return (!compare::is_in_flags(sel, condition)).then_some(ZeroTest {
                value: condition,
                bit: None,
                cond: is_set,
            });
        }
    };
    let cond = if matches!(predicate, Eq | Sgt) { cc::IS_ZERO } else { is_set };
    let masked = func.match_op(value, Op::Binary(BinOp::And)).filter(|_| !sel.is_wanted(value));
    let one_bit =
        masked.and_then(|[bits, mask]| Some((bits, func.as_u64(mask).filter(|mask| mask.is_power_of_two())?.ilog2())));
    let (value, bit) = match (predicate, constant) {
        (Slt, 0) | (Sgt, -1) => (value, Some(func.ty(value).bits() - 1)),
        (Eq | Ne, 0) if let Some((bits, bit)) = one_bit => (bits, Some(bit)),
        (Eq | Ne, 0) if !compare::is_testable(sel, value) => (value, None),
        _ => return None,
    };
    Some(ZeroTest { value, bit, cond })
}

pub fn jump_through_table(sel: &mut Selector, index: Value) {
    let table = sel.jump_table();
    let table = sel.emit(&ADDRESS_OF, (table,));
    let entry = super::address::indexed(sel, Address::at(table), index, 4);
    let distance = sel.emit(LDRSW.of(Type::I32), (entry,));
    let target = sel.emit(ADD.reg.of(Type::PTR), (table, distance));
    sel.effect(&BR, (target,));
}

pub fn jump_to(sel: &mut Selector, target: Value) {
    let target = sel.reg(target);
    sel.effect(&BR, (target,));
}

pub fn select(sel: &mut Selector, inst: InstId) -> Reg {
    let func = sel.func;
    let [condition, then, otherwise] = func.args_array(inst);
    let ty = func.ty(then);
    match (func.as_u64(then), func.as_u64(otherwise)) {
        _ if ty == Type::I1
            && let Some(boolean) = compare::boolean(sel, func.result(inst)) =>
        {
            boolean
        }
        // A register holds no poison, so here these are plain logic.
        (_, Some(0)) if ty == Type::I1 => integer::logic(sel, BinOp::And, condition, then),
        (Some(1), _) if ty == Type::I1 => integer::logic(sel, BinOp::Or, condition, otherwise),
        _ if RegType::of(ty).bank == Bank::Int => select_integer(sel, condition, then, otherwise),
        _ if ty.bits() > 64 => {
            let mask = casts::extend(sel, condition, Type::I32, Signedness::Signed);
            vector::blend(sel, mask, then, otherwise)
        }
        _ => {
            let inputs = (sel.reg(then), sel.reg(otherwise), compare::condition(sel, condition));
            sel.emit(FCSEL.of(Type::int(ty.bits())), inputs)
        }
    }
}

/// The instruction can increment, invert or negate the choice that it takes if its condition fails.
fn select_integer(sel: &mut Selector, condition: Value, then: Value, otherwise: Value) -> Reg {
    let is_swapped = changed(sel, otherwise, then).is_none() && changed(sel, then, otherwise).is_some();
    let (kept, other) = if is_swapped { (otherwise, then) } else { (then, otherwise) };
    let (forms, source) = changed(sel, other, kept).unwrap_or((&CSEL, Some(other)));
    let first = operand::or_zero(sel, kept);
    let second =
        source.map_or(Arg::Imm(0), |source| if source == kept { first } else { operand::or_zero(sel, source) });
    let cond = compare::condition(sel, condition);
    sel.emit(forms.of(sel.func.ty(then)), (first, second, if is_swapped { cond.inverse() } else { cond }))
}

/// The forms that make `value` of another, which is `None` for zero. `beside` is the select's other choice.
fn changed(sel: &Selector, value: Value, beside: Value) -> Option<(&'static Family, Option<Value>)> {
    let func = sel.func;
    if func.ty(value) == Type::I1 {
        return None;
    }
    Some(match (func.as_i64(value), sel.foldable(value)) {
        (Some(1), _) => (&CSINC, None),
        (Some(-1), _) => (&CSINV, None),
        (Some(constant), _) if constant != 0 && func.as_i64(beside) == Some(constant.wrapping_sub(1)) => {
            (&CSINC, Some(beside))
        }
        (_, Some((Op::Binary(BinOp::Add), &[inner, one]))) if func.as_u64(one) == Some(1) => (&CSINC, Some(inner)),
        _ if let Some(inner) = integer::negated(sel, value) => (&CSNEG, Some(inner)),
        (_, Some(_)) => (&CSINV, Some(integer::inverted(sel, value)?)),
        _ => return None,
    })
}
