//! Shifts, pairs of shifts, and rotations.

use super::{Site, bitwise};
use crate::{ApInt, BinOp, CastOp, Flags, Op, TernOp, Value};

pub(super) fn rewrite(site: &mut Site, op: BinOp, a: Value, b: Value) -> Option<Value> {
    if op == BinOp::AShr && site.known(a).is_non_negative() {
        let flags = site.own_flags();
        return site.turn_into(Op::Binary(BinOp::LShr), flags, &[a, b]);
    }
    let amount = site.amount(b)?;
    let merged = if op == BinOp::Shl { left(site, a, amount) } else { right(site, op, a, amount) };
    merged.or_else(|| {
        let ones = ApInt::all_ones(site.ty(a).bits());
        let read = if op == BinOp::Shl { ones.lshr(amount) } else { ones.shl(amount) };
        let operand = bitwise::without_unread_bits(site, a, &read)?;
        site.turn_into(Op::Binary(op), Flags::empty(), &[operand, b])
    })
}

/// Moves `value` left by `left` less `right` bits, with `down` where that is negative.
fn net_shift(site: &mut Site, value: Value, left: u32, right: u32, down: BinOp) -> Value {
    site.binary_imm(if left >= right { BinOp::Shl } else { down }, value, left.abs_diff(right))
}

fn left(site: &mut Site, a: Value, amount: u32) -> Option<Value> {
    if let Some((operand, factor)) = site.with_constant(a, BinOp::Mul).filter(|_| site.has_one_use(a)) {
        return site.turn_into_binary(BinOp::Mul, Flags::empty(), operand, factor.shl(amount));
    }
    let (down, (operand, first)) =
        [BinOp::LShr, BinOp::AShr].into_iter().find_map(|down| Some((down, site.shifted(a, down)?)))?;
    if site.flags_of(a).contains(Flags::EXACT) {
        return Some(net_shift(site, operand, amount, first, down));
    }
    let kept = ApInt::all_ones(site.ty(a).bits()).shl(amount);
    (first == amount && site.has_one_use(a)).then(|| site.binary_bits(BinOp::And, operand, kept))
}

fn right(site: &mut Site, op: BinOp, a: Value, amount: u32) -> Option<Value> {
    let ty = site.ty(a);
    let (operand, first) = site.shifted(a, BinOp::Shl)?;
    if site.flags_of(a).contains(if op == BinOp::LShr { Flags::NUW } else { Flags::NSW }) {
        return Some(net_shift(site, operand, first, amount, op));
    }
    if op == BinOp::LShr {
        let moved = site.has_one_use(a).then(|| net_shift(site, operand, first, amount, op))?;
        return Some(site.binary_bits(BinOp::And, moved, ApInt::all_ones(ty.bits()).lshr(amount)));
    }
    let (_, narrow) = site.extended(operand)?;
    (first == amount && site.ty(narrow).bits() + amount == ty.bits()).then(|| site.cast(CastOp::SExt, narrow, ty))
}

/// Before: `(x << n) | (y >> (width - n))`. After: `fshl x, y, n`. Where `n` is zero the shift was poison, unless the
/// amounts were masked; that form is right only for a rotation.
pub(super) fn funnel(site: &mut Site, op: BinOp, a: Value, b: Value) -> Option<Value> {
    let ([high, up], [low, down]) = (site.operands(a, BinOp::Shl)?, site.operands(b, BinOp::LShr)?);
    let width = site.ty(a).bits();
    // Only a rotation is as cheap as a shift on every target.
    (op != BinOp::And && high == low && site.has_one_use(a) && site.has_one_use(b)).then_some(())?;
    let is_rest_of = |rest, amount| match (site.amount(rest), site.amount(amount)) {
        (Some(rest), Some(amount)) => rest + amount == width,
        _ => site
            .under_constant(rest, BinOp::Sub)
            .is_some_and(|(all, n)| all.to_u64() == Some(width.into()) && n == amount),
    };
    let unmasked = |value| {
        let (operand, mask) = site.with_constant(value, BinOp::And)?;
        (op == BinOp::Or && width.is_power_of_two() && mask.to_u64() == Some(u64::from(width) - 1)).then_some(operand)
    };
    let is_negation_of = |rest, amount| {
        let (multiple, operand) = site.under_constant(unmasked(rest)?, BinOp::Sub)?;
        let is_same = operand == amount || Some(operand) == unmasked(amount);
        (is_same && multiple.trailing_zeros() >= width.ilog2()).then_some(operand)
    };
    let (op, amount) = match () {
        _ if is_rest_of(down, up) => (TernOp::Fshl, up),
        _ if is_rest_of(up, down) => (TernOp::Fshr, down),
        _ if let Some(amount) = is_negation_of(down, up) => (TernOp::Fshl, amount),
        _ => (TernOp::Fshr, is_negation_of(up, down)?),
    };
    site.turn_into(Op::Ternary(op), Flags::empty(), &[high, low, amount])
}
