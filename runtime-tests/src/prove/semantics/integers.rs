//! Integer arithmetic on one lane whose operands are not poison. Each result comes with the condition that makes it so.

use ir::Signedness::{Signed, Unsigned};
use ir::{ApInt, BinOp, CastOp, Flags, IntPredicate, OverflowOp, Signedness, TernOp, UnOp};

use super::Lane;
use crate::prove::logic::{Kind, Term};

/// Poison if a promise among `flags` is broken.
pub(super) fn promising<const N: usize>(bits: Term, flags: Flags, promises: [(Flags, &dyn Fn() -> Term); N]) -> Lane {
    let made = promises.into_iter().filter(|(flag, _)| flags.intersects(*flag));
    Lane::new(bits, Term::any(made.map(|(_, is_broken)| is_broken())))
}

pub(super) fn is_signed_min(a: Term) -> Term {
    a.equals(Term::constant(ApInt::signed_min(a.width())))
}

pub(super) fn unary(op: UnOp, flags: Flags, a: Term) -> Lane {
    let width = a.width();
    let pieces = |size: u32| (0..width / size).map(move |index| a.slice(index * size, size));
    let first_set = |bits: Vec<Term>| {
        let numbered = (0..width).zip(bits).rev();
        numbered.fold(a.like(width.into()), |later, (index, bit)| bit.choose(a.like(index.into()), later))
    };
    let bits = match op {
        UnOp::Abs => a.negate_if(a.sign()),
        UnOp::Ctpop => {
            let count_bits = width.ilog2() + 1;
            pieces(1).fold(Term::number(count_bits, 0), |count, bit| count + bit.zext(count_bits)).zext(width)
        }
        UnOp::Ctlz => first_set(pieces(1).rev().collect()),
        UnOp::Cttz => first_set(pieces(1).collect()),
        UnOp::Bswap => Term::join(pieces(8).rev()),
        UnOp::BitReverse => Term::join(pieces(1).rev()),
        _ => unreachable!("`{op}` is no integer operation"),
    };
    promising(bits, flags, [(Flags::POISON_AT_EDGE, &|| if op == UnOp::Abs { is_signed_min(a) } else { a.is_zero() })])
}

/// A division's undefined behaviour is the caller's business.
pub(super) fn binary(op: BinOp, flags: Flags, a: Term, b: Term) -> Lane {
    use OverflowOp::*;
    let wraps = |op| overflow(op, a, b).1;
    let wrapping = |bits, unsigned, signed| {
        promising(bits, flags, [(Flags::NUW, &|| wraps(unsigned)), (Flags::NSW, &|| wraps(signed))])
    };
    let saturating = |op, limit| Lane::defined(wraps(op).choose(limit, overflow(op, a, b).0));
    let first_if = |condition: Term| Lane::defined(condition.choose(a, b));
    match op {
        BinOp::Add => wrapping(a + b, UAdd, SAdd),
        BinOp::Sub => wrapping(a - b, USub, SSub),
        BinOp::Mul => wrapping(a * b, UMul, SMul),
        BinOp::UDiv | BinOp::SDiv | BinOp::URem | BinOp::SRem => divide(op, flags, a, b),
        BinOp::Shl | BinOp::LShr | BinOp::AShr | BinOp::UShlSat | BinOp::SShlSat => shift(op, flags, a, b),
        BinOp::And => Lane::defined(a & b),
        BinOp::Or => promising(a | b, flags, [(Flags::DISJOINT, &|| !(a & b).is_zero())]),
        BinOp::Xor => Lane::defined(a ^ b),
        BinOp::SMin => first_if(a.less(Signed, b)),
        BinOp::SMax => first_if(b.less(Signed, a)),
        BinOp::UMin => first_if(a.below(b)),
        BinOp::UMax => first_if(b.below(a)),
        BinOp::UAddSat => saturating(UAdd, a.like(-1)),
        BinOp::USubSat => saturating(USub, a.like(0)),
        BinOp::SAddSat => saturating(SAdd, signed_limit(a)),
        BinOp::SSubSat => saturating(SSub, signed_limit(a)),
        _ => unreachable!("`{op}` is no integer operation"),
    }
}

fn signed_limit(a: Term) -> Term {
    let minimum = Term::constant(ApInt::signed_min(a.width()));
    a.sign().choose(minimum, !minimum)
}

fn divide(op: BinOp, flags: Flags, a: Term, b: Term) -> Lane {
    let is_negative = |value: Term| value.sign() & Term::truth(matches!(op, BinOp::SDiv | BinOp::SRem));
    let (dividend, divisor) = (a.negate_if(is_negative(a)), b.negate_if(is_negative(b)));
    if matches!(op, BinOp::URem | BinOp::SRem) {
        return Lane::defined((dividend % divisor).negate_if(is_negative(a)));
    }
    let quotient = (dividend / divisor).negate_if(is_negative(a) ^ is_negative(b));
    promising(quotient, flags, [(Flags::EXACT, &|| !(dividend % divisor).is_zero())])
}

fn shift(op: BinOp, flags: Flags, a: Term, amount: Term) -> Lane {
    let left = a << amount;
    let wraps_unsigned = || !(left >> amount).equals(a);
    let wraps_signed = || !left.binary(Kind::AShr, amount).equals(a);
    let right = |bits| promising(bits, flags, [(Flags::EXACT, &|| !(a >> amount << amount).equals(a))]);
    let lane = match op {
        BinOp::LShr => right(a >> amount),
        BinOp::AShr => right(a.binary(Kind::AShr, amount)),
        BinOp::UShlSat => Lane::defined(wraps_unsigned().choose(a.like(-1), left)),
        BinOp::SShlSat => Lane::defined(wraps_signed().choose(signed_limit(a), left)),
        _ => promising(left, flags, [(Flags::NUW, &wraps_unsigned), (Flags::NSW, &wraps_signed)]),
    };
    lane.poison_if(!amount.below(a.like(a.width().into())))
}

pub(super) fn funnel_shift(op: TernOp, high: Term, low: Term, amount: Term) -> Term {
    let (width, both) = (high.width(), high.above(low));
    let count = amount.like(width.into());
    let amount = if width.is_power_of_two() { amount & (count - amount.like(1)) } else { amount % count };
    let amount = amount.zext(2 * width);
    if op == TernOp::Fshl { (both << amount).slice(width, width) } else { (both >> amount).slice(0, width) }
}

/// The wrapped result, and whether it wrapped.
pub(super) fn overflow(op: OverflowOp, a: Term, b: Term) -> (Term, Term) {
    let differ = |a: Term, b: Term| a.sign() ^ b.sign();
    match op {
        OverflowOp::UAdd => add_carry(a, b, Term::truth(false)),
        OverflowOp::USub => (a - b, a.below(b)),
        OverflowOp::SAdd => (a + b, !differ(a, b) & differ(a, a + b)),
        OverflowOp::SSub => (a - b, differ(a, b) & differ(a, a - b)),
        OverflowOp::UMul | OverflowOp::SMul => {
            let signedness = op.parts().1;
            let (low, high) = mul_wide(signedness, a, b);
            (a * b, !high.above(low).equals(low.resize(signedness, 2 * a.width())))
        }
    }
}

pub(super) fn add_carry(a: Term, b: Term, carry: Term) -> (Term, Term) {
    let wide = a.width() + 1;
    let sum = a.zext(wide) + b.zext(wide) + carry.zext(wide);
    (sum.slice(0, a.width()), sum.sign())
}

pub(super) fn sub_borrow(a: Term, b: Term, borrow: Term) -> (Term, Term) {
    let (difference, carry) = add_carry(a, !b, !borrow);
    (difference, !carry)
}

pub(super) fn mul_wide(signedness: Signedness, a: Term, b: Term) -> (Term, Term) {
    let width = a.width();
    let product = a.resize(signedness, 2 * width) * b.resize(signedness, 2 * width);
    (product.slice(0, width), product.slice(width, width))
}

pub(super) fn compare(predicate: IntPredicate, flags: Flags, a: Term, b: Term) -> Lane {
    let signedness = predicate.signedness();
    let holds = match predicate.unsigned() {
        IntPredicate::Eq => a.equals(b),
        IntPredicate::Ne => !a.equals(b),
        IntPredicate::Ult => a.less(signedness, b),
        IntPredicate::Ule => !b.less(signedness, a),
        IntPredicate::Ugt => b.less(signedness, a),
        _ => !a.less(signedness, b),
    };
    promising(holds, flags, [(Flags::SAMESIGN, &|| a.sign() ^ b.sign())])
}

pub(super) fn three_way_compare(signedness: Signedness, a: Term, b: Term, width: u32) -> Term {
    a.less(signedness, b).choose(!Term::number(width, 0), (!a.equals(b)).zext(width))
}

pub(super) fn cast(op: CastOp, flags: Flags, a: Term, width: u32) -> Lane {
    let bits = a.resize(if op == CastOp::SExt { Signed } else { Unsigned }, width);
    let loses = |signedness| !bits.resize(signedness, a.width()).equals(a);
    promising(
        bits,
        flags,
        [(Flags::NUW, &|| loses(Unsigned)), (Flags::NSW, &|| loses(Signed)), (Flags::NNEG, &|| a.sign())],
    )
}
