//! `and`, `or` and `xor`, and operations that change only bits that their user ignores.

use super::{Site, arithmetic, bytes, compare, shifts};
use crate::{ApInt, BinOp, CastOp, Flags, Op, Type, Value};

pub(super) fn rewrite(site: &mut Site, op: BinOp, a: Value, b: Value) -> Option<Value> {
    if let Some(constant) = site.as_int(b).cloned() {
        return arithmetic::merge_constants(site, op, a, b)
            .or_else(|| with_constant(site, op, a, &constant))
            .or_else(|| mark_disjoint(site, op, a, b));
    }
    let either_way = |site: &mut Site, rule: fn(&mut Site, BinOp, Value, Value) -> Option<Value>| {
        rule(site, op, a, b).or_else(|| rule(site, op, b, a))
    };
    either_way(site, absorb)
        .or_else(|| compare::merge_junction(site))
        .or_else(|| factor(site, op, a, b))
        .or_else(|| if op == BinOp::Or { bytes::assemble(site) } else { None })
        .or_else(|| either_way(site, shifts::funnel))
        .or_else(|| mark_disjoint(site, op, a, b))
}

fn with_constant(site: &mut Site, op: BinOp, a: Value, constant: &ApInt) -> Option<Value> {
    let none = Flags::empty();
    match op {
        BinOp::And => {
            if let Some(bits) = site.known(site.value()).as_constant() {
                return Some(site.number(bits.clone()));
            }
            let operand = without_unread_bits(site, a, constant)?;
            site.turn_into_binary(op, none, operand, constant.clone())
        }
        BinOp::Or => {
            let operand = without_unread_bits(site, a, &!constant)?;
            site.turn_into_binary(op, none, operand, constant.clone())
        }
        _ if !site.has_one_use(a) => None,
        _ => match site.expr(a)? {
            (Op::FCmp(predicate), &[x, y]) => Some(site.fcmp(predicate.inverse(), x, y)),
            (Op::Cast(CastOp::ZExt), &[bit]) if site.ty(bit) == Type::I1 && constant.is_one() => {
                let (inverse, ty) = (site.not(bit), site.ty(a));
                Some(site.cast(CastOp::ZExt, inverse, ty))
            }
            (Op::Binary(BinOp::Add), &[operand, addend]) if constant.is_all_ones() => {
                let minuend = !site.as_int(addend)?;
                let minuend = site.number(minuend);
                Some(site.sub(minuend, operand))
            }
            _ => None,
        },
    }
}

/// A simpler value that agrees with `value` in the bits of `read`. The user must drop its flags.
pub(super) fn without_unread_bits(site: &mut Site, value: Value, read: &ApInt) -> Option<Value> {
    let avoids = |site: &Site, operand, bits: &ApInt| (&site.known(operand).max() & bits).is_zero();
    // With other users, both the old value and its operand would stay alive. But the users of fields that were packed
    // into a word all take it apart.
    match site.expr(value).filter(|_| site.has_one_use(value) || site.flags_of(value).contains(Flags::DISJOINT))? {
        (Op::Binary(BinOp::And), &[operand, mask]) => (read & site.as_int(mask)? == *read).then_some(operand),
        (Op::Binary(op @ (BinOp::Or | BinOp::Xor | BinOp::Add)), &[a, b]) => {
            let reaching =
                if op == BinOp::Add { ApInt::low_ones(read.width(), read.active_bits()) } else { read.clone() };
            [(a, b), (b, a)].into_iter().find(|&(_, other)| avoids(site, other, &reaching)).map(|(kept, _)| kept)
        }
        (Op::Cast(CastOp::SExt), &[narrow]) if read.active_bits() <= site.ty(narrow).bits() => {
            let ty = site.ty(value);
            Some(site.cast(CastOp::ZExt, narrow, ty))
        }
        (Op::Binary(BinOp::AShr), &[operand, amount]) => {
            (site.amount(amount)? <= read.leading_zeros()).then(|| site.lshr(operand, amount))
        }
        _ => None,
    }
}

/// `a` is an operation on `b`.
fn absorb(site: &mut Site, op: BinOp, a: Value, b: Value) -> Option<Value> {
    use BinOp::{And, Or, Xor};
    let (Op::Binary(inner), &[x, y]) = site.expr(a)? else { return None };
    let other = if x == b { y } else { (y == b).then_some(x)? };
    match (inner, op) {
        (Xor, Xor) => Some(other),
        (And, And) | (Or, Or) => Some(a),
        (And, Or) | (Or, And) => Some(b),
        _ => None,
    }
}

/// Moves what is done to both operands after the operation.
fn factor(site: &mut Site, op: BinOp, a: Value, b: Value) -> Option<Value> {
    (site.has_one_use(a) && site.has_one_use(b)).then_some(())?;
    let ty = site.ty(a);
    match (site.expr(a)?, site.expr(b)?) {
        ((Op::Cast(CastOp::ZExt), &[x]), (Op::Cast(CastOp::ZExt), &[y]))
            if [x, y].map(|bit| site.ty(bit)) == [Type::I1; 2] =>
        {
            let bit = site.binary(op, x, y);
            Some(site.cast(CastOp::ZExt, bit, ty))
        }
        ((Op::Binary(first), &[x, shared]), (Op::Binary(second), &[y, again])) if first == second => {
            let (shared, x, y) = match () {
                _ if shared == again && (first == BinOp::And || first.is_shift()) => (shared, x, y),
                _ if x == y && first == BinOp::And => (x, shared, again),
                _ => return None,
            };
            let inner = site.binary(op, x, y);
            Some(site.binary(first, inner, shared))
        }
        _ => None,
    }
}

fn mark_disjoint(site: &mut Site, op: BinOp, a: Value, b: Value) -> Option<Value> {
    let is_open = op == BinOp::Or && !site.own_flags().contains(Flags::DISJOINT);
    (is_open && (&site.known(a).max() & &site.known(b).max()).is_zero()).then_some(())?;
    site.promise(Flags::DISJOINT)
}
