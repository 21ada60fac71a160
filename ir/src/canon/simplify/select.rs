//! Selects: of truth values, of constants, and those that spell a minimum, a maximum or an absolute value.

use super::{Site, compare};
use crate::analysis::Interval;
use crate::{ApInt, BinOp, CastOp, Flags, IntPredicate, Op, Type, UnOp, Value, ValueList, fold};

pub(super) fn rewrite(site: &mut Site, condition: Value, then: Value, otherwise: Value) -> Option<Value> {
    let flags = site.own_flags();
    if let Some(inverse) = site.inverted(condition) {
        site.swap_odds();
        return site.turn_into(Op::Select, flags, &[inverse, otherwise, then]);
    }
    let choice = |arm, side: usize| {
        site.match_op::<3>(arm, Op::Select).filter(|inner| inner[0] == condition).map_or(arm, |inner| inner[side])
    };
    let arms = [choice(then, 1), choice(otherwise, 2)];
    if arms != [then, otherwise] {
        return site.turn_into(Op::Select, flags, &[condition, arms[0], arms[1]]);
    }
    // Any other value might be poison, which `undef` is not.
    let is_plain_constant = |value| fold::bits_of(site, value).is_some();
    let defined = [(then, otherwise), (otherwise, then)]
        .into_iter()
        .find(|&(kept, other)| fold::is_undefined(site, other) && is_plain_constant(kept));
    match site.ty(then) {
        _ if let Some((kept, _)) = defined => Some(kept),
        Type::I1 => of_truths(site, condition, then, otherwise),
        ty if ty.is_int() => {
            of_numbers(site, condition, then, otherwise).or_else(|| of_comparison(site, condition, arms))
        }
        _ => None,
    }
}

/// `a && b` is `select a, b, false`, and `a || b` is `select a, true, b`.
fn of_truths(site: &mut Site, condition: Value, then: Value, otherwise: Value) -> Option<Value> {
    let truth = |site: &Site, arm, if_condition| if arm == condition { Some(if_condition) } else { site.as_u64(arm) };
    match (truth(site, then, 1), truth(site, otherwise, 0)) {
        (Some(1), Some(0)) => Some(condition),
        (Some(0), Some(1)) => Some(site.not(condition)),
        (Some(same), Some(_)) => Some(site.truth(same == 1)),
        (Some(0), None) | (None, Some(1)) => {
            let is_comparison = matches!(site.expr(condition), Some((Op::ICmp(_), _)));
            let inverse = (is_comparison && site.has_one_use(condition)).then(|| site.not(condition))?;
            site.swap_odds();
            site.turn_into(Op::Select, Flags::empty(), &[inverse, otherwise, then])
        }
        _ => compare::merge_junction(site),
    }
}

/// Arms that differ by one need no select.
fn of_numbers(site: &mut Site, condition: Value, then: Value, otherwise: Value) -> Option<Value> {
    let ty = site.ty(then);
    let step_from = |site: &Site, base, stepped| match site.as_int(base) {
        Some(base) => Some(site.as_int(stepped)? - base).filter(|_| base.is_zero()),
        None => site
            .with_constant(stepped, BinOp::Add)
            .filter(|sum| sum.0 == base && site.has_one_use(stepped))
            .map(|sum| sum.1),
    };
    let unit =
        |step: ApInt| if step.is_one() { Some(CastOp::ZExt) } else { step.is_all_ones().then_some(CastOp::SExt) };
    // A select with odds may be better as a branch.
    (site.as_int(then).is_some() || !site.notes.branch_weights.contains_key(&site.inst)).then_some(())?;
    let (base, extension, condition) = match step_from(site, otherwise, then).and_then(unit) {
        Some(extension) => (otherwise, extension, condition),
        None => (then, step_from(site, then, otherwise).and_then(unit)?, site.not(condition)),
    };
    let step = site.cast(extension, condition, ty);
    Some(site.add(base, step))
}

fn of_comparison(site: &mut Site, condition: Value, arms: [Value; 2]) -> Option<Value> {
    use IntPredicate::*;
    let (Op::ICmp(predicate), &[a, b]) = site.expr(condition)? else { return None };
    // From here on, `a` is chosen if `a predicate b`.
    let (predicate, other) = match arms {
        [then, otherwise] if then == a => (predicate, otherwise),
        [then, otherwise] if otherwise == a => (predicate.inverse(), then),
        _ => return None,
    };
    let accepted = site.as_int(b).and_then(|bound| Interval::satisfying(predicate, bound));
    let means = |wanted: IntPredicate, bound: Option<&ApInt>| {
        accepted.is_some() && accepted == bound.and_then(|bound| Interval::satisfying(wanted, bound))
    };
    if site.negated(other) == Some(a)
        && [Sgt, Sge].iter().any(|&sign| means(sign, Some(&ApInt::zero(site.ty(a).bits()))))
    {
        let flags = if site.flags_of(other).contains(Flags::NSW) { Flags::POISON_AT_EDGE } else { Flags::empty() };
        let ty = site.ty(a);
        return Some(site.values(Op::Unary(UnOp::Abs), flags, &[a], &[ty])[0]);
    }
    let is_test = |&wanted: &IntPredicate| other == b && wanted == predicate || means(wanted, site.as_int(other));
    let op = match [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge].into_iter().find(is_test)? {
        Eq => return Some(other),
        Ne => return Some(a),
        Ult | Ule => BinOp::UMin,
        Ugt | Uge => BinOp::UMax,
        Slt | Sle => BinOp::SMin,
        Sgt | Sge => BinOp::SMax,
    };
    Some(site.binary(op, a, other))
}

/// Before: `op (select c, k, l), m`. After: `select c, (op k, m), (op l, m)`, on constants. For a comparison one
/// constant arm is enough, since it leaves a `&&` or a `||`.
pub(super) fn distribute(site: &mut Site, op: Op) -> Option<Value> {
    let (&operand, rest) = site.args(site.inst).split_first()?;
    let [condition, then, otherwise] = site.match_op(operand, Op::Select)?;
    let constant_arms = [then, otherwise].iter().filter(|&&arm| site.as_int(arm).is_some()).count();
    let pays = match op {
        Op::ICmp(_) => constant_arms == 2 || constant_arms == 1 && site.has_one_use(operand),
        Op::Binary(op) => constant_arms == 2 && site.has_one_use(operand) && !op.is_division(),
        Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc) => constant_arms == 2 && site.has_one_use(operand),
        _ => false,
    };
    (pays && rest.iter().all(|&arg| site.as_int(arg).is_some())).then_some(())?;
    let (mut args, ty) = (ValueList::from_slice(site.args(site.inst)), site.ty(site.value()));
    let [then, otherwise] = [then, otherwise].map(|arm| {
        args[0] = arm;
        site.values(op, Flags::empty(), &args, &[ty])[0]
    });
    let (old, new) = (site.def_inst(operand)?, site.inst);
    site.notes.copy_odds(old, new);
    site.turn_into(Op::Select, Flags::empty(), &[condition, then, otherwise])
}
