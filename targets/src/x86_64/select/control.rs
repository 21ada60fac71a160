//! Branches and selects.

use ir::{FloatPredicate, InstId, Op, Type, Value};
use isel::machine::{Address, Bank, Reg, RegType};

use super::{compare, float, integer, operand, vector};
use crate::x86_64::Selector;
use crate::x86_64::forms::*;

pub fn branch(sel: &mut Selector, condition: Value) {
    let cond = compare::condition(sel, condition);
    sel.effect(&JCC, (cond, sel.successors()[0]));
}

pub fn jump_through_table(sel: &mut Selector, index: Value) {
    let (table, index) = (sel.jump_table(), sel.reg(index));
    let table = sel.emit(LEA.of(Type::PTR), (table,));
    let distance = sel.emit(&MOVSX32, (Address::at(table).indexed(index, 4),));
    let target = sel.emit(ADD.reg.of(Type::PTR), (distance, table));
    sel.effect(&JMP_INDIRECT, (target,));
}

pub fn jump_to(sel: &mut Selector, target: Value) {
    let target = sel.reg(target);
    sel.effect(&JMP_INDIRECT, (target,));
}

pub fn select(sel: &mut Selector, inst: InstId) -> Reg {
    let func = sel.func;
    let [condition, then, otherwise] = func.args_array(inst);
    let ty = func.ty(then);
    match (func.as_u64(then), func.as_u64(otherwise)) {
        // A register holds no poison, so here these are plain logic.
        (_, Some(0)) if ty == Type::I1 => return integer::alu(sel, &AND, condition, then),
        (Some(1), _) if ty == Type::I1 => return integer::alu(sel, &OR, condition, otherwise),
        _ if let Some(extreme) = float_extreme(sel, condition, then, otherwise) => return extreme,
        // A float is otherwise moved under a short branch, which is faster as long as that is predicted.
        _ if ty.is_vector() || matches!(ty, Type::F32 | Type::F64) && func.notes.unpredictable.contains(&inst) => {
            return vector::blend(sel, condition, then, otherwise);
        }
        _ => {}
    }

    let is_int = RegType::of(ty).bank == Bank::Int;
    let is_swapped = is_int && operand::is_wide_load(sel, otherwise);
    let (kept, moved) = if is_swapped { (then, otherwise) } else { (otherwise, then) };
    let (kept, moved) = (sel.reg(kept), if is_int { operand::wide(sel, moved) } else { sel.reg(moved).into() });
    let cond = compare::condition(sel, condition);
    let form = if is_int { CMOV.of(ty) } else { &CMOV_XMM };
    sel.emit(form, (kept, moved, if is_swapped { cond.inverse() } else { cond }))
}

/// `minsd a, b` is exactly `a < b ? a : b`, for NaNs and zeros too, and `maxsd` likewise.
fn float_extreme(sel: &mut Selector, condition: Value, then: Value, otherwise: Value) -> Option<Reg> {
    let (Op::FCmp(predicate), &[a, b]) = sel.func.expr(condition)? else { return None };
    let forms = match predicate {
        _ if !matches!(sel.func.ty(then), Type::F32 | Type::F64) => return None,
        FloatPredicate::Olt | FloatPredicate::Ogt if (a, b) == (then, otherwise) || (b, a) == (then, otherwise) => {
            if (predicate == FloatPredicate::Olt) == (a == then) {
                &FMIN
            } else {
                &FMAX
            }
        }
        _ => return None,
    };
    Some(float::apply(sel, forms, then, otherwise))
}
