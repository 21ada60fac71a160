//! Comparisons, which make predicates, and selects, which read them.

use ir::{FloatPredicate, IntPredicate, Type, Value};
use isel::machine::Reg;

use super::{apply, operand, text};
use crate::ptx::Selector;
use crate::ptx::forms::*;

pub fn integers(sel: &mut Selector, predicate: IntPredicate, a: Value, b: Value) -> Reg {
    let name: &str = predicate.into();
    let relation = if predicate.is_equality() { name } else { &name[1..] };
    set_predicate(sel, &format!("{relation}.{}", operand::letter(predicate.signedness())), a, b)
}

pub fn floats(sel: &mut Selector, predicate: FloatPredicate, a: Value, b: Value) -> Reg {
    use FloatPredicate::*;
    let relation = match (predicate, <&str>::from(predicate).split_at(1)) {
        (False | True, _) => return sel.emit(MOV.of(Type::I1), (-i64::from(predicate == True),)),
        (Ord, _) => "num.f".to_owned(),
        (Uno, _) => "nan.f".to_owned(),
        (_, ("o", relation)) => format!("{relation}.f"),
        (_, (_, relation)) => format!("{relation}u.f"),
    };
    set_predicate(sel, &relation, a, b)
}

fn set_predicate(sel: &mut Selector, relation: &str, a: Value, b: Value) -> Reg {
    let inputs = (text(sel, relation), operand::of(sel, a), operand::of(sel, b));
    sel.emit(SETP.of(sel.func.ty(a)), inputs)
}

pub fn select(sel: &mut Selector, condition: Value, then: Value, otherwise: Value) -> Reg {
    let ty = sel.func.ty(then);
    if ty != Type::I1 {
        return apply(sel, SELP.of(ty), &[then, otherwise, condition]);
    }
    // `selp` takes no predicates. A register holds no poison, so plain logic will do.
    match (sel.func.as_u64(then), sel.func.as_u64(otherwise)) {
        (_, Some(0)) => apply(sel, AND.of(ty), &[condition, then]),
        (Some(1), _) => apply(sel, OR.of(ty), &[condition, otherwise]),
        _ => {
            let (taken, fails) = (apply(sel, AND.of(ty), &[condition, then]), apply(sel, NOT.of(ty), &[condition]));
            let otherwise = sel.reg(otherwise);
            let not_taken = sel.emit(AND.of(ty), (fails, otherwise));
            sel.emit(OR.of(ty), (taken, not_taken))
        }
    }
}
