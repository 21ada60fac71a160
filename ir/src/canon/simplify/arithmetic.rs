//! Sums, products and quotients.

use super::{Site, bytes, pointers};
use crate::eval::{self, float};
use crate::{ApInt, BinOp, CastOp, Flags, FloatKind, Op, OverflowOp, Value, fold};

const NO_WRAP: Flags = Flags::NSW.union(Flags::NUW);

pub(super) fn rewrite(site: &mut Site, op: BinOp, a: Value, b: Value) -> Option<Value> {
    match op {
        BinOp::Add => merge_constants(site, op, a, b).or_else(|| add(site, a, b)).or_else(|| add(site, b, a)),
        BinOp::Sub => subtract_constant(site, a, b).or_else(|| subtract(site, a, b)),
        BinOp::Mul => merge_constants(site, op, a, b).or_else(|| multiply(site, a, b)).or_else(|| multiply(site, b, a)),
        BinOp::UDiv | BinOp::URem => divide_unsigned(site, op, a, b),
        BinOp::SDiv | BinOp::SRem => divide_signed(site, op, a, b),
        BinOp::SMin | BinOp::SMax | BinOp::UMin | BinOp::UMax if a == b => Some(a),
        BinOp::SMin | BinOp::SMax | BinOp::UMin | BinOp::UMax => merge_constants(site, op, a, b),
        _ => None,
    }
}

/// Before: `(x op c) op d`. After: `x op (c op d)`, for an associative operation.
///
/// A promise not to wrap survives if both made it and the constants keep it too.
pub(super) fn merge_constants(site: &mut Site, op: BinOp, a: Value, b: Value) -> Option<Value> {
    let (outer, (operand, inner)) = (site.as_int(b)?, site.with_constant(a, op)?);
    let merge = |flags| eval::int::binary(op, flags, &inner, outer).ok();
    let flags = (site.own_flags() & site.flags_of(a) & NO_WRAP).iter().filter(|&flag| merge(flag).is_some()).collect();
    // A counter's step stays one addition from the counter, and its other users keep to the stepped value.
    let is_step =
        op == BinOp::Add && !site.has_one_use(a) && site.users(a).take(4).any(|user| site.op(user) == Op::Phi);
    let merged = merge(Flags::empty()).filter(|merged| merged.is_zero() || !is_step)?;
    site.turn_into_binary(op, flags, operand, merged)
}

/// Before: `mul x, 2^k`. After: `shl x, k`. As a factor the signed minimum is negative, so `nsw` goes there.
pub(super) fn scale(site: &mut Site, op: Op) -> Option<Value> {
    let (Op::Binary(BinOp::Mul), &[operand, factor]) = (op, site.args(site.inst)) else { return None };
    let factor = site.as_int(factor)?;
    let flags = if factor.is_negative() { site.own_flags() - Flags::NSW } else { site.own_flags() };
    let amount = ApInt::new(factor.width(), factor.exact_log2()?);
    site.turn_into_binary(BinOp::Shl, flags, operand, amount)
}

/// Tried with the operands either way round.
fn add(site: &mut Site, a: Value, b: Value) -> Option<Value> {
    let (none, width) = (Flags::empty(), site.ty(a).bits());
    if width == 1 {
        return site.turn_into(Op::Binary(BinOp::Xor), none, &[a, b]);
    }
    if a == b {
        let flags = site.own_flags();
        return site.turn_into_binary(BinOp::Shl, flags, a, ApInt::one(width));
    }
    if let Some(addend) = site.as_int(b) {
        let inverted = || Some((ApInt::all_ones(width), site.inverted(a)?));
        let (minuend, operand) = site.under_constant(a, BinOp::Sub).or_else(inverted)?;
        let total = &minuend + addend;
        let total = site.number(total);
        return site.turn_into(Op::Binary(BinOp::Sub), none, &[total, operand]);
    }
    if let Some(operand) = site.negated(a) {
        return site.turn_into(Op::Binary(BinOp::Sub), none, &[b, operand]);
    }
    match site.operands(a, BinOp::Sub) {
        Some([minuend, subtrahend]) if subtrahend == b => Some(minuend),
        _ => gather_constants(site, BinOp::Add, a, b).or_else(|| bytes::assemble(site)),
    }
}

/// Before: `(x + c) op (y + d)`. After: `(x op y) + (c op d)`.
fn gather_constants(site: &mut Site, op: BinOp, a: Value, b: Value) -> Option<Value> {
    let ((x, c), (y, d)) = (site.with_constant(a, BinOp::Add)?, site.with_constant(b, BinOp::Add)?);
    (site.has_one_use(a) && site.has_one_use(b)).then_some(())?;
    let variable = site.binary(op, x, y);
    site.turn_into_binary(BinOp::Add, Flags::empty(), variable, if op == BinOp::Add { &c + &d } else { &c - &d })
}

fn subtract_constant(site: &mut Site, a: Value, b: Value) -> Option<Value> {
    let none = Flags::empty();
    if let Some(subtrahend) = site.as_int(b) {
        let (negation, wraps) = eval::int::overflow(OverflowOp::SSub, &ApInt::zero(subtrahend.width()), subtrahend);
        let flags = if wraps { none } else { site.own_flags() & Flags::NSW };
        return site.turn_into_binary(BinOp::Add, flags, a, negation);
    }
    let minuend = site.as_int(a)?.clone();
    if minuend.is_all_ones() {
        return site.turn_into(Op::Binary(BinOp::Xor), none, &[b, a]);
    }
    if let Some((operand, addend)) = site.with_constant(b, BinOp::Add).filter(|_| site.has_one_use(b)) {
        let difference = site.number(&minuend - &addend);
        return site.turn_into(Op::Binary(BinOp::Sub), none, &[difference, operand]);
    }
    if let Some((inner, operand)) = site.under_constant(b, BinOp::Sub) {
        return site.turn_into_binary(BinOp::Add, none, operand, &minuend - &inner);
    }
    // Nothing is borrowed from a run of ones, and `xor` can take its constant on the right.
    let is_mask = !minuend.is_zero() && minuend.count_ones() == minuend.active_bits();
    if is_mask && site.known(b).active_bits() <= minuend.active_bits() {
        return site.turn_into(Op::Binary(BinOp::Xor), none, &[b, a]);
    }
    let [x, y] = site.operands(b, BinOp::Sub).filter(|_| minuend.is_zero() && site.has_one_use(b))?;
    site.turn_into(Op::Binary(BinOp::Sub), none, &[y, x])
}

fn subtract(site: &mut Site, a: Value, b: Value) -> Option<Value> {
    let none = Flags::empty();
    let other_addend = |site: &Site, sum, addend| match site.operands(sum, BinOp::Add)? {
        [x, y] if y == addend => Some(x),
        [x, y] => (x == addend).then_some(y),
    };
    if let Some(rest) = other_addend(site, a, b) {
        return Some(rest);
    }
    if let Some(rest) = other_addend(site, b, a) {
        return Some(site.neg(rest));
    }
    if let Some(operand) = site.negated(b) {
        return site.turn_into(Op::Binary(BinOp::Add), none, &[a, operand]);
    }
    if let Some([x, y]) = site.operands(a, BinOp::Add)
        && let Some((left, right)) =
            other_addend(site, b, x).map(|rest| (y, rest)).or_else(|| Some((x, other_addend(site, b, y)?)))
        && (site.has_one_use(a) || site.has_one_use(b) || site.as_int(left).and(site.as_int(right)).is_some())
    {
        return site.turn_into(Op::Binary(BinOp::Sub), none, &[left, right]);
    }
    match (site.operands(a, BinOp::Sub), site.operands(b, BinOp::Sub)) {
        (_, Some([minuend, subtrahend])) if minuend == a => Some(subtrahend),
        (Some([minuend, subtrahend]), _) if minuend == b => Some(site.neg(subtrahend)),
        _ => gather_constants(site, BinOp::Sub, a, b).or_else(|| pointers::difference(site, a, b)),
    }
}

/// Tried with the operands either way round.
fn multiply(site: &mut Site, a: Value, b: Value) -> Option<Value> {
    let none = Flags::empty();
    if let Some(factor) = site.as_int(b).cloned() {
        if factor.is_all_ones() {
            return Some(site.neg(a));
        }
        if let Some((dividend, divisor)) = site.with_constant(a, BinOp::SDiv)
            && divisor == factor
            && site.flags_of(a).contains(Flags::EXACT)
        {
            return Some(dividend);
        }
        let (operand, amount) = site.shifted(a, BinOp::Shl)?;
        return site.turn_into_binary(BinOp::Mul, none, operand, factor.shl(amount));
    }
    let amount = power_of_two(site, b)?;
    site.turn_into(Op::Binary(BinOp::Shl), none, &[a, amount])
}

/// Matches `1 << amount`.
fn power_of_two(site: &Site, value: Value) -> Option<Value> {
    site.under_constant(value, BinOp::Shl).filter(|(one, _)| one.is_one()).map(|(_, amount)| amount)
}

fn divide_unsigned(site: &mut Site, op: BinOp, a: Value, b: Value) -> Option<Value> {
    let (ty, exact) = (site.ty(a), site.own_flags());
    let constant_amount = site.as_int(b).and_then(ApInt::exact_log2).map(|amount| site.int(ty, amount.into()));
    match constant_amount.or_else(|| power_of_two(site, b)) {
        Some(amount) if op == BinOp::UDiv => site.turn_into(Op::Binary(BinOp::LShr), exact, &[a, amount]),
        Some(_) => {
            let mask = site.binary_imm(BinOp::Add, b, -1);
            Some(site.and(a, mask))
        }
        None => {
            // A narrow division is the faster one everywhere.
            let x = site.cast_source(a, CastOp::ZExt)?;
            let y = site.cast_source(b, CastOp::ZExt).filter(|&y| site.ty(y) == site.ty(x))?;
            let narrow = (site.ty(x).bits() >= 32).then(|| site.binary(op, x, y))?;
            Some(site.cast(CastOp::ZExt, narrow, ty))
        }
    }
}

fn divide_signed(site: &mut Site, op: BinOp, a: Value, b: Value) -> Option<Value> {
    let flags = site.own_flags();
    if let Some(divisor) = site.as_int(b).filter(|divisor| flags.contains(Flags::EXACT) && !divisor.is_negative())
        && let Some(amount) = divisor.exact_log2()
    {
        let amount = ApInt::new(divisor.width(), amount);
        return site.turn_into_binary(BinOp::AShr, flags, a, amount);
    }
    (site.known(b).is_non_negative() && site.known(a).is_non_negative()).then_some(())?;
    site.turn_into(Op::Binary(if op == BinOp::SDiv { BinOp::UDiv } else { BinOp::URem }), flags, &[a, b])
}

/// Before: `fdiv x, 2^k`. After: `fmul x, 2^-k`, if both constants are normal, so that it is the same real number.
pub(super) fn float_divide(site: &mut Site, a: Value, b: Value) -> Option<Value> {
    let (ty, divisor) = (site.ty(b), fold::bits_of(site, b)?.to_u128()?);
    let kind = ty.float_kind().filter(|kind| matches!(kind, FloatKind::Float | FloatKind::Double))?;
    let reciprocal = float::binary(BinOp::FDiv, kind, float::from_f64(kind, 1.0), divisor);
    let fraction_bits = if kind == FloatKind::Float { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS } - 1;
    let is_power = |bits: u128| bits.trailing_zeros() >= fraction_bits && float::to_f64(kind, bits).is_normal();
    (is_power(divisor) && is_power(reciprocal)).then_some(())?;
    let (reciprocal, flags) = (site.splat_bits(ty, ApInt::new(ty.bits(), reciprocal)), site.own_flags());
    site.turn_into(Op::Binary(BinOp::FMul), flags, &[a, reciprocal])
}
