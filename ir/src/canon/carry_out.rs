//! Before: `lshr (add (zext a), (zext b)), N`, where `a` and `b` have `N` bits. After: the `zext` of the overflow bit of
//! `uadd.with.overflow(a, b)`.
//!
//! One of the two may have fewer bits. The sum's other users must read no more than its low `N` bits, and get them from
//! the narrow sum. That goes where the wide one was, which alone is sure to dominate users in other blocks.

use smallvec::SmallVec;

use super::Subject;
use crate::{ApInt, BinOp, Builder, CastOp, Function, InstId, Op, OverflowOp, Signedness, Value};

/// A sum with more users is left alone.
const MAX_USERS: u32 = 32;

#[derive(Clone, PartialEq)]
enum Reads {
    Carry,
    LowBits,
    Masked(ApInt),
}

pub(super) fn run(subject: &mut Subject) {
    subject.for_each(|op| matches!(op, Op::Binary(BinOp::Add)), |func, add| _ = rewrite(func, add));
}

fn rewrite(func: &mut Function, add: InstId) -> Option<()> {
    let ([wide_a, wide_b], wide_sum) = (func.args_array(add), func.result(add));
    let [a] = func.match_op(wide_a, Op::Cast(CastOp::ZExt))?;
    let [b] = func.match_op(wide_b, Op::Cast(CastOp::ZExt)).filter(|_| func.use_count(wide_sum) <= MAX_USERS)?;
    let ty = std::cmp::max_by_key(func.ty(a), func.ty(b), |ty| ty.bits());
    let classify = |user| Some((user, reads(func, user, wide_sum, ty.element_bits())?));
    let users: SmallVec<[_; 2]> = func.users(wide_sum).map(classify).collect::<Option<_>>()?;
    users.iter().find(|(_, reads)| *reads == Reads::Carry)?;

    let mut build = Builder::before(func, add);
    let [a, b] = [a, b].map(|value| build.resize(value, ty, Signedness::Unsigned));
    let (sum, carry) = build.overflow(OverflowOp::UAdd, a, b);
    let mut results = SmallVec::<[_; 2]>::new();
    for (user, reads) in users {
        let (old, mut build) = (func.result(user), Builder::before(func, user));
        let narrow = match reads {
            Reads::Carry => carry,
            Reads::LowBits => sum,
            Reads::Masked(mask) if mask.is_all_ones() => sum,
            Reads::Masked(mask) => build.binary_bits(BinOp::And, sum, mask),
        };
        results.push((old, build.resize(narrow, build.ty(old), Signedness::Unsigned)));
    }
    results.into_iter().for_each(|(old, new)| func.supersede(old, new));
    Some(())
}

/// What a user takes from a sum of two numbers of `bits` bits.
fn reads(func: &Function, user: InstId, sum: Value, bits: u32) -> Option<Reads> {
    let constant = || {
        func.args(user).split_first().filter(|(first, _)| **first == sum).and_then(|(_, rest)| func.as_splat(rest[0]))
    };
    let shifts_out = || constant().and_then(ApInt::to_u64) == Some(bits.into());
    match func.op(user) {
        Op::Binary(BinOp::LShr) if shifts_out() => Some(Reads::Carry),
        // In a sum with just one more bit, the carry is the sign, which `ashr` would spread.
        Op::Binary(BinOp::AShr) if shifts_out() && func.ty(sum).element_bits() > bits + 1 => Some(Reads::Carry),
        Op::Binary(BinOp::And) => {
            constant().filter(|mask| mask.active_bits() <= bits).map(|mask| Reads::Masked(mask.trunc(bits)))
        }
        Op::Cast(CastOp::Trunc) if func.ty(func.result(user)).element_bits() <= bits => Some(Reads::LowBits),
        _ => None,
    }
}
