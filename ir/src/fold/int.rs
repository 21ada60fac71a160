//! Folds of integer arithmetic, comparisons and casts.

use super::is_zero;
use crate::analysis::KnownBits;
use crate::{
    ApInt, BinOp, Builder, CastOp, Function, IntPredicate, Op, OverflowOp, Signedness, TernOp, Type, Value, eval,
};

pub(super) fn binary(build: &mut Builder, op: BinOp, a: Value, b: Value) -> Option<Value> {
    use BinOp::*;
    if let Some(constant) = build.as_int(b).cloned() {
        return with_constant(build, op, a, b, &constant);
    }
    let ty = build.ty(a);
    match op {
        _ if op.is_commutative() && build.as_int(a).is_some() => Some(build.binary(op, b, a)),
        Shl | LShr | AShr if is_zero(build, a) => Some(a),
        And | Or if a == b => Some(a),
        Sub | Xor if a == b => Some(build.zero(ty)),
        _ => None,
    }
}

/// `b` is `constant`.
fn with_constant(build: &mut Builder, op: BinOp, a: Value, b: Value, constant: &ApInt) -> Option<Value> {
    use BinOp::*;
    match op {
        Add | Sub | Or | Xor | Shl | LShr | AShr if constant.is_zero() => Some(a),
        UDiv | SDiv if constant.is_one() => Some(a),
        Mul if constant.is_zero() => Some(b),
        Mul => constant.exact_log2().map(|amount| build.binary_imm(Shl, a, amount)),
        Or if constant.is_all_ones() => Some(b),
        Xor if constant.is_all_ones() => not(build, a),
        And => mask(build, a, constant),
        Shl | LShr | AShr => {
            let amount = constant.to_u64().filter(|&amount| amount < constant.width().into())?;
            shift(build, op, a, amount as u32)
        }
        _ => None,
    }
}

fn not(build: &mut Builder, value: Value) -> Option<Value> {
    match build.expr(value)? {
        (Op::ICmp(predicate), &[a, b]) => Some(build.icmp(predicate.inverse(), a, b)),
        (Op::Binary(BinOp::Xor), &[inner, ones]) if build.as_i64(ones) == Some(-1) => Some(inner),
        _ => None,
    }
}

fn mask(build: &mut Builder, value: Value, mask: &ApInt) -> Option<Value> {
    let (ty, possible) = (build.ty(value), KnownBits::of(build, value).max());
    let kept = &possible & mask;
    if kept.is_zero() {
        return Some(build.zero(ty));
    }
    if kept == possible {
        return Some(value);
    }
    let [inner, first_mask] = build.match_op(value, Op::Binary(BinOp::And))?;
    let both = build.as_int(first_mask)? & mask;
    Some(build.binary_bits(BinOp::And, inner, both))
}

fn shift(build: &mut Builder, op: BinOp, value: Value, amount: u32) -> Option<Value> {
    let ty = build.ty(value);
    if op != BinOp::Shl && KnownBits::of(build, value).active_bits() <= amount {
        return Some(build.zero(ty));
    }
    let [inner, first] = build.match_op(value, Op::Binary(op))?;
    let total = build.as_u64(first)?.saturating_add(amount.into());
    Some(match op {
        _ if total < ty.bits().into() => build.binary_imm(op, inner, total as u32),
        BinOp::AShr => build.sign_mask(inner),
        _ => build.zero(ty),
    })
}

pub(super) fn funnel_shift(build: &mut Builder, op: TernOp, high: Value, low: Value, amount: Value) -> Option<Value> {
    let width = build.ty(high).bits();
    let amount = (build.as_u64(amount)? % u64::from(width)) as u32;
    let left = match op {
        TernOp::Fshl if amount == 0 => return Some(high),
        TernOp::Fshl => amount,
        _ if amount == 0 => return Some(low),
        _ => width - amount,
    };
    if is_zero(build, low) {
        Some(build.binary_imm(BinOp::Shl, high, left))
    } else if is_zero(build, high) {
        Some(build.binary_imm(BinOp::LShr, low, width - left))
    } else {
        is_sign_of(build, high, low).then(|| build.binary_imm(BinOp::AShr, low, width - left))
    }
}

/// Whether every bit of `high` is surely the top bit of `low`.
pub fn is_sign_of(func: &Function, high: Value, low: Value) -> bool {
    let shifted = |value| func.match_op(value, Op::Binary(BinOp::AShr));
    match func.as_i64(high) {
        Some(0) => KnownBits::of(func, low).is_non_negative(),
        Some(-1) => KnownBits::of(func, low).ones.is_negative(),
        _ => shifted(high).is_some_and(|[source, amount]| {
            let has_same_sign = source == low || shifted(low).is_some_and(|[inner, _]| inner == source);
            has_same_sign && func.as_u64(amount) == Some(u64::from(func.ty(low).bits()) - 1)
        }),
    }
}

pub(super) fn compare(build: &mut Builder, predicate: IntPredicate, a: Value, b: Value) -> Option<Value> {
    use IntPredicate::*;
    let with_zero = is_zero(build, b);
    match predicate {
        _ if a == b => Some(build.int(Type::I1, matches!(predicate, Eq | Ule | Uge | Sle | Sge).into())),
        _ if build.as_int(a).is_some() && build.as_int(b).is_none() => Some(build.icmp(predicate.swapped(), b, a)),
        Ult | Uge if with_zero => Some(build.int(Type::I1, (predicate == Uge).into())),
        Eq | Ne if with_zero => match build.expr(a) {
            _ if build.ty(a) == Type::I1 => Some(if predicate == Ne { a } else { build.not(a) }),
            Some((Op::Binary(BinOp::Xor), &[x, y])) => Some(build.icmp(predicate, x, y)),
            Some((Op::Cast(CastOp::ZExt | CastOp::SExt), &[bit])) if build.ty(bit) == Type::I1 => {
                Some(build.icmp_imm(predicate, bit, 0))
            }
            _ => None,
        },
        _ => None,
    }
}

pub(super) fn cast(build: &mut Builder, op: CastOp, value: Value, to: Type) -> Option<Value> {
    use CastOp::*;
    let (first, source) = match build.expr(value)? {
        (Op::Cast(first), &[source]) => (first, source),
        (Op::Pack, &[low, ..]) if op == Trunc && to.is_int() && build.ty(low).is_int() => {
            return (to.bits() <= build.ty(low).bits()).then(|| build.cast(Trunc, low, to));
        }
        _ => return None,
    };
    match (first, op) {
        (ZExt, ZExt | SExt) | (SExt, SExt) | (Trunc, Trunc) => Some(build.cast(first, source, to)),
        (ZExt, Trunc) => Some(build.resize(source, to, Signedness::Unsigned)),
        (SExt, Trunc) => Some(build.resize(source, to, Signedness::Signed)),
        (Trunc, ZExt) if build.ty(source) == to && to.is_int() => {
            (KnownBits::of(build, source).active_bits() <= build.ty(value).bits()).then_some(source)
        }
        (Bitcast, Bitcast) => (build.ty(source) == to).then_some(source),
        _ => None,
    }
}

/// Operations with two results.
pub(super) fn pair(build: &mut Builder, op: Op, args: &[Value]) -> Option<(Value, Value)> {
    match (op, args) {
        (Op::Overflow(op), &[a, b]) => overflow(build, op, a, b),
        (Op::AddCarry, &[a, b, carry]) if is_zero(build, carry) => Some(build.overflow(OverflowOp::UAdd, a, b)),
        (Op::SubBorrow, &[a, b, borrow]) if is_zero(build, borrow) => Some(build.overflow(OverflowOp::USub, a, b)),
        (Op::AddCarry, &[a, b, carry]) if is_zero(build, a) && is_zero(build, b) => {
            Some((build.resize(carry, build.ty(a), Signedness::Unsigned), build.zero(Type::I1)))
        }
        (Op::AddCarry, &[a, b, carry]) if build.as_int(a).is_some() && build.as_int(b).is_none() => {
            Some(build.pair(op, &[b, a, carry], [build.ty(a), Type::I1]))
        }
        (Op::SubBorrow, &[a, b, borrow]) if a == b => {
            Some((build.resize(borrow, build.ty(a), Signedness::Signed), borrow))
        }
        (Op::MulWide(signedness), &[a, b]) => mul_wide(build, signedness, a, b),
        _ => None,
    }
}

fn overflow(build: &mut Builder, op: OverflowOp, a: Value, b: Value) -> Option<(Value, Value)> {
    let (ty, (arithmetic, _)) = (build.ty(a), op.parts());
    let (result, wraps) = match (build.as_int(a), build.as_int(b)) {
        (Some(a), Some(b)) => {
            let (result, wraps) = eval::int::overflow(op, a, b);
            (build.splat_bits(ty, result), wraps)
        }
        (Some(_), None) if arithmetic.is_commutative() => return Some(build.overflow(op, b, a)),
        (None, Some(zero)) if zero.is_zero() => (build.binary(arithmetic, a, b), false),
        _ => return None,
    };
    Some((result, build.int(Type::I1, wraps.into())))
}

fn mul_wide(build: &mut Builder, signedness: Signedness, a: Value, b: Value) -> Option<(Value, Value)> {
    let ty = build.ty(a);
    match (build.as_int(a), build.as_int(b)) {
        (Some(a), Some(b)) => {
            let (low, high) = eval::int::mul_wide(signedness, a, b);
            Some((build.splat_bits(ty, low), build.splat_bits(ty, high)))
        }
        (Some(_), None) => Some(build.mul_wide(signedness, b, a)),
        _ if signedness == Signedness::Signed => None,
        _ if KnownBits::of(build, a).active_bits() + KnownBits::of(build, b).active_bits() <= ty.bits() => {
            Some((build.mul(a, b), build.zero(ty)))
        }
        (_, factor) => match factor?.exact_log2()? {
            0 => Some((a, build.zero(ty))),
            amount => {
                Some((build.binary_imm(BinOp::Shl, a, amount), build.binary_imm(BinOp::LShr, a, ty.bits() - amount)))
            }
        },
    }
}
