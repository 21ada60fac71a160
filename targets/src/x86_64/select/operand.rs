//! Operands that an instruction can take without a register: immediates and loads.

use ir::{Type, Value};
use isel::machine::Arg;

use super::address;
use crate::x86_64::Selector;

/// A constant that fits a sign-extended 32-bit immediate.
pub fn immediate(sel: &Selector, value: Value) -> Option<i64> {
    let int = sel.func.as_int(value)?;
    let signed = if int.width() == 1 { int.is_one().into() } else { int.to_i64()? };
    i32::try_from(signed).is_ok().then_some(signed)
}

/// For an instruction that reads exactly as many bytes as the value has.
pub fn exact(sel: &mut Selector, value: Value) -> Arg {
    match sel.foldable_load(value).filter(|_| sel.func.ty(value) != Type::I1) {
        Some(pointer) => address::of(sel, pointer).into(),
        None => sel.reg(value).into(),
    }
}

/// For an instruction that reads at least 32 bits, and so would run past a narrower load.
pub fn wide(sel: &mut Selector, value: Value) -> Arg {
    if is_wide_load(sel, value) { exact(sel, value) } else { sel.reg(value).into() }
}

pub fn is_wide_load(sel: &Selector, value: Value) -> bool {
    sel.func.ty(value).bits() >= 32 && sel.foldable_load(value).is_some()
}

/// Whether exchanging two operands puts the one that folds better second.
pub fn should_swap(sel: &Selector, a: Value, b: Value) -> bool {
    let rank = |value| (immediate(sel, value).is_some(), sel.foldable_load(value).is_some());
    rank(a) > rank(b)
}

/// The operands of a commutative operation, with the one that folds better second.
pub fn ordered(sel: &Selector, a: Value, b: Value) -> (Value, Value) {
    if should_swap(sel, a, b) { (b, a) } else { (a, b) }
}
