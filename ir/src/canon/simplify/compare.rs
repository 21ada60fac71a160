//! Comparisons of integers and pointers. One with a constant is an equality or strict, on the plainest operand.

use super::Site;
use crate::analysis::{Interval, Junction, tested_interval};
use crate::{
    ApInt, BinOp, CastOp, Flags, Function, GlobalKind, IntPredicate, Linkage, Op, Signedness, Type, Value, eval, fold,
};

pub(super) fn rewrite(site: &mut Site, predicate: IntPredicate, a: Value, b: Value) -> Option<Value> {
    match site.as_int(b).cloned() {
        _ if site.ty(a).is_ptr() => pointers(site, predicate, a, b),
        Some(bound) => with_constant(site, predicate, a, bound),
        None => of_variables(site, predicate, a, b),
    }
}

fn compare(site: &mut Site, predicate: IntPredicate, a: Value, b: Value) -> Option<Value> {
    site.turn_into(Op::ICmp(predicate), Flags::empty(), &[a, b])
}

fn compare_with(site: &mut Site, predicate: IntPredicate, value: Value, bound: ApInt) -> Option<Value> {
    let bound = site.number(bound);
    compare(site, predicate, value, bound)
}

fn pointers(site: &mut Site, predicate: IntPredicate, a: Value, b: Value) -> Option<Value> {
    predicate.is_equality().then_some(())?;
    let is_object = |value| match site.as_global(value) {
        Some(id) if site.ty(value) == Type::PTR => {
            let global = &site.module.globals[id];
            global.linkage != Linkage::ExternWeak && !matches!(global.kind, GlobalKind::Alias { .. })
        }
        _ => crate::analysis::is_never_null(site, value),
    };
    if fold::is_zero(site, a) && is_object(b) || fold::is_zero(site, b) && is_object(a) {
        return Some(site.truth(predicate == IntPredicate::Ne));
    }
    let address = site.cast_source(a, CastOp::IntToPtr).filter(|&address| site.ty(address) == Type::I64)?;
    let bound = site.as_int(b)?.clone();
    compare_with(site, predicate, address, bound)
}

fn of_variables(site: &mut Site, predicate: IntPredicate, a: Value, b: Value) -> Option<Value> {
    match (site.expr(a)?, site.expr(b)?) {
        ((Op::Cast(op), &[x]), (Op::Cast(other), &[y])) if op == other && site.ty(x) == site.ty(y) => match op {
            CastOp::ZExt => compare(site, predicate.unsigned(), x, y),
            CastOp::SExt => compare(site, predicate, x, y),
            CastOp::PtrToInt if site.ty(a) == Type::I64 => compare(site, predicate, x, y),
            _ => None,
        },
        ((Op::Binary(op @ (BinOp::Add | BinOp::Sub)), &[x, shared]), (Op::Binary(other), &[y, again]))
            if op == other && shared == again && site.has_one_use(a) && site.has_one_use(b) =>
        {
            (keeps_order(site, predicate, a) && keeps_order(site, predicate, b)).then_some(())?;
            compare(site, predicate, x, y)
        }
        _ => None,
    }
}

/// Whether a sum does not wrap in the way that the predicate would notice.
fn keeps_order(site: &Site, predicate: IntPredicate, sum: Value) -> bool {
    predicate.is_equality() || site.flags_of(sum).contains(no_wrap(predicate))
}

fn no_wrap(predicate: IntPredicate) -> Flags {
    if predicate.signedness() == Signedness::Signed { Flags::NSW } else { Flags::NUW }
}

fn with_constant(site: &mut Site, predicate: IntPredicate, a: Value, bound: ApInt) -> Option<Value> {
    if let Some(holds) = Interval::of(site, a)?.decides(predicate, &bound) {
        return Some(site.truth(holds));
    }
    let accepted = Interval::satisfying(predicate, &bound)?;
    if bound.width() == 1 {
        return Some(if accepted.low().is_one() { a } else { site.not(a) });
    }
    let (canonical, canonical_bound) = accepted.as_comparison()?;
    if canonical != predicate {
        return compare_with(site, canonical, a, canonical_bound);
    }
    if let Some((op, narrow)) = site.extended(a) {
        let (signedness, predicate) = if op == CastOp::ZExt {
            (Signedness::Unsigned, predicate.unsigned())
        } else {
            (Signedness::Signed, predicate)
        };
        let narrow_bound = bound.trunc(site.ty(narrow).bits());
        (eval::int::extend(&narrow_bound, bound.width(), signedness) == bound).then_some(())?;
        return compare_with(site, predicate, narrow, narrow_bound);
    }
    if predicate.is_equality() && !(&bound & &site.known(a).zeros).is_zero() {
        return Some(site.truth(predicate == IntPredicate::Ne));
    }
    if let Some((_, mask)) = site.with_constant(a, BinOp::And)
        && predicate.is_equality()
        && mask == bound
        && mask.exact_log2().is_some()
    {
        return compare_with(site, predicate.inverse(), a, ApInt::zero(bound.width()));
    }
    if predicate == IntPredicate::Sgt && bound.is_zero() && site.known(a).is_non_negative() {
        return compare_with(site, IntPredicate::Ne, a, bound);
    }
    // If the operand stays, so might its own operand have to.
    site.has_one_use(a).then_some(())?;
    through_sum(site, predicate, a, &bound)
        .or_else(|| predicate.is_equality().then(|| equality(site, predicate, a, bound))?)
}

fn through_sum(site: &mut Site, predicate: IntPredicate, a: Value, bound: &ApInt) -> Option<Value> {
    if let Some((operand, addend)) = site.with_constant(a, BinOp::Add) {
        let moved = eval::int::binary(BinOp::Sub, no_wrap(predicate), bound, &addend).ok();
        let (predicate, bound) = match moved.filter(|_| keeps_order(site, predicate, a)) {
            Some(bound) => (predicate, bound),
            None => Interval::satisfying(predicate, bound)?.plus(&-&addend).as_comparison()?,
        };
        return compare_with(site, predicate, operand, bound);
    }
    let [x, y] = site.operands(a, BinOp::Sub).filter(|_| keeps_order(site, predicate, a))?;
    match (predicate, bound.to_i64()?) {
        (_, 0) => compare(site, predicate, x, y),
        (IntPredicate::Sgt, -1) => compare(site, IntPredicate::Sge, x, y),
        (IntPredicate::Slt, 1) => compare(site, IntPredicate::Sle, x, y),
        _ => None,
    }
}

/// Undoes the operation that gives `a`.
fn equality(site: &mut Site, predicate: IntPredicate, a: Value, bound: ApInt) -> Option<Value> {
    let (flags, width) = (site.flags_of(a), bound.width());
    match site.expr(a)? {
        (Op::Binary(BinOp::Xor), &[operand, constant]) => {
            let bound = site.as_int(constant)? ^ &bound;
            compare_with(site, predicate, operand, bound)
        }
        (Op::Binary(BinOp::Sub), &[constant, operand]) => {
            let bound = site.as_int(constant)? - &bound;
            compare_with(site, predicate, operand, bound)
        }
        (Op::Binary(BinOp::And), &[operand, mask]) => {
            let mask = site.as_int(mask)?.clone();
            masked_equality(site, predicate, operand, mask, bound)
        }
        (Op::Binary(BinOp::SRem), &[operand, divisor]) if bound.is_zero() => {
            let mask = ApInt::low_ones(width, site.as_int(divisor)?.exact_log2()?);
            let remainder = site.binary_bits(BinOp::And, operand, mask);
            compare_with(site, predicate, remainder, bound)
        }
        (Op::Binary(op), &[operand, _]) if bound.is_zero() && loses_no_bit(op, flags) => {
            compare_with(site, predicate, operand, bound)
        }
        (Op::Cast(CastOp::PtrToInt), &[pointer]) if bound.is_zero() && width == crate::POINTER_BITS => {
            let ty = site.ty(pointer);
            let null = site.zero(ty);
            compare(site, predicate, pointer, null)
        }
        _ => None,
    }
}

fn loses_no_bit(op: BinOp, flags: Flags) -> bool {
    (op.is_shift() || op.is_division()) && flags.intersects(Flags::NSW | Flags::NUW | Flags::EXACT)
}

/// `(operand & mask) == bound`, where `bound` has no bit outside the mask.
fn masked_equality(
    site: &mut Site,
    predicate: IntPredicate,
    operand: Value,
    mask: ApInt,
    bound: ApInt,
) -> Option<Value> {
    if mask == ApInt::signed_min(mask.width()) && bound.is_zero() {
        let predicate = if predicate == IntPredicate::Ne { IntPredicate::Slt } else { IntPredicate::Sge };
        return compare_with(site, predicate, operand, bound);
    }
    let (source, mask, bound) = match site.extended(operand) {
        Some((_, narrow)) => {
            let bits = Some(site.ty(narrow).bits()).filter(|&bits| mask.active_bits() <= bits)?;
            (narrow, mask.trunc(bits), bound.trunc(bits))
        }
        None => {
            let (source, amount) = site.shifted(operand, BinOp::LShr).filter(|_| site.has_one_use(operand))?;
            // A larger mask may cost more to make than the shift.
            (mask.active_bits() + amount <= mask.width().min(31))
                .then(|| (source, mask.shl(amount), bound.shl(amount)))?
        }
    };
    let masked = site.binary_bits(BinOp::And, source, mask);
    compare_with(site, predicate, masked, bound)
}

/// Before: `x >= 48 && x <= 57`. After: `x - 48 < 10`, unsigned. The second test cannot be poison for want of a defined
/// `x` unless the first is, so a select merges as well as an `and`.
pub(super) fn merge_junction(site: &mut Site) -> Option<Value> {
    let junction = Junction::of(site, site.value()).filter(|_| site.ty(site.value()) == Type::I1)?;
    let deciding = |func: &Function, part| {
        let (subject, accepted) = tested_interval(func, part)?;
        Some((subject, if junction.decisive { accepted } else { accepted.complement()? }))
    };
    let ((subject, first), (other, second)) = (deciding(site, junction.first)?, deciding(site, junction.second)?);
    (subject == other && site.ty(subject).is_int()).then_some(())?;
    let (subject, either) = match first.union(second) {
        Some(either) if either == first => return Some(junction.first),
        Some(either) => (subject, either),
        None => {
            let difference = &first.as_single()? ^ &second.as_single()?;
            difference.exact_log2()?;
            let with_bit = Interval::single(&(&first.low() | &difference))?;
            (site.binary_bits(BinOp::Or, subject, difference), with_bit)
        }
    };
    match if junction.decisive { Some(either) } else { either.complement() } {
        Some(accepted) if !accepted.is_full() => Some(test_interval(site, subject, accepted)),
        _ => Some(site.truth(junction.decisive)),
    }
}

/// Whether `value` is in `accepted`, which is not full.
pub(in crate::canon) fn test_interval(build: &mut crate::Builder, value: Value, accepted: Interval) -> Value {
    let (value, (predicate, bound)) = match accepted.as_comparison() {
        Some(comparison) => (value, comparison),
        None => {
            // The offset is that of the shorter of the interval and its complement.
            let shorter = accepted.complement().filter(|outside| outside.span() < accepted.span()).unwrap_or(accepted);
            let offset = -&shorter.low();
            let comparison = accepted.plus(&offset).as_comparison().expect("it starts or ends at zero");
            (build.binary_bits(BinOp::Add, value, offset), comparison)
        }
    };
    let ty = build.ty(value);
    let bound = build.splat_bits(ty, bound);
    build.icmp(predicate, value, bound)
}
