//! Runs of integers that may wrap around: what a value can be, or what a comparison with a constant accepts.

use super::KnownBits;
use crate::{ApInt, BinOp, CastOp, Function, IntPredicate, Op, Value};

/// The numbers from `low` to `low + span`, modulo the width, which is at most 128. It is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    low: u128,
    span: u128,
    width: u32,
}

impl Interval {
    /// From `low` up to and with `high`. `None` if they are too wide.
    pub fn between(low: &ApInt, high: &ApInt) -> Option<Self> {
        let width = Some(low.width()).filter(|&width| width <= 128)?;
        Some(Self::new(low.to_u128()?, high.to_u128()?.wrapping_sub(low.to_u128()?), width))
    }

    pub fn single(number: &ApInt) -> Option<Self> {
        Self::between(number, number)
    }

    /// Each `x` with `x predicate bound`. `None` if there is none, or they are too wide.
    pub fn satisfying(predicate: IntPredicate, bound: &ApInt) -> Option<Self> {
        use IntPredicate::*;
        let width = bound.width();
        match predicate {
            Eq => Self::single(bound),
            Ule => Self::between(&ApInt::zero(width), bound),
            Uge => Self::between(bound, &ApInt::all_ones(width)),
            Sle => Self::between(&ApInt::signed_min(width), bound),
            Sge => Self::between(bound, &ApInt::signed_max(width)),
            Ne | Ugt | Ult | Sgt | Slt => Self::satisfying(predicate.inverse(), bound)?.complement(),
        }
    }

    /// What an integer or a pointer can be unless it is poison.
    pub fn of(func: &Function, value: Value) -> Option<Self> {
        let width = Some(func.ty(value)).filter(|ty| !ty.is_vector())?.bits();
        if super::is_never_null(func, value) {
            return Self::satisfying(IntPredicate::Ne, &ApInt::zero(width));
        }
        let by_bits = |value| {
            let known = KnownBits::of(func, value);
            Self::between(&known.ones, &known.max())
        };
        let by_operation = || match func.expr(value)? {
            (Op::Cast(CastOp::SExt), &[narrow]) => {
                let bits = func.ty(narrow).bits();
                Self::between(&ApInt::signed_min(bits).sext(width), &ApInt::signed_max(bits).sext(width))
            }
            (Op::Binary(op), &[operand, constant]) => match (op, func.as_int(constant)?) {
                (BinOp::Add, addend) => Some(by_bits(operand)?.plus(addend)),
                (BinOp::URem, divisor) => Self::satisfying(IntPredicate::Ult, divisor),
                (BinOp::UMin, bound) => Self::satisfying(IntPredicate::Ule, bound),
                (BinOp::UMax, bound) => Self::satisfying(IntPredicate::Uge, bound),
                (BinOp::SMin, bound) => Self::satisfying(IntPredicate::Sle, bound),
                (BinOp::SMax, bound) => Self::satisfying(IntPredicate::Sge, bound),
                _ => None,
            },
            _ => None,
        };
        let known = by_bits(value)?;
        Some(by_operation().map_or(known, |other| known.narrowed(other)))
    }

    pub fn low(self) -> ApInt {
        ApInt::new(self.width, self.low)
    }

    /// One less than how many numbers it has.
    pub fn span(self) -> u128 {
        self.span
    }

    pub fn is_full(self) -> bool {
        self.span == mask(self.width)
    }

    pub fn as_single(self) -> Option<ApInt> {
        (self.span == 0).then(|| self.low())
    }

    pub fn complement(self) -> Option<Self> {
        let after = self.low.wrapping_add(self.span).wrapping_add(1);
        (!self.is_full()).then(|| Self::new(after, mask(self.width) - self.span - 1, self.width))
    }

    /// Each of its numbers plus `addend`.
    pub fn plus(self, addend: &ApInt) -> Self {
        Self::new(self.low.wrapping_add(addend.to_u128().expect("the widths agree")), self.span, self.width)
    }

    pub fn contains(self, other: Self) -> bool {
        let start = self.distance_to(other);
        self.is_full() || start <= self.span && other.span <= self.span - start
    }

    /// Whether its numbers are all in `accepted`, or none is.
    pub fn lies_in(self, accepted: Self) -> Option<bool> {
        if accepted.contains(self) { Some(true) } else { accepted.complement()?.contains(self).then_some(false) }
    }

    /// The outcome of `x predicate bound`, if it is the same for each of its numbers.
    pub fn decides(self, predicate: IntPredicate, bound: &ApInt) -> Option<bool> {
        Self::satisfying(predicate, bound).map_or(Some(false), |accepted| self.lies_in(accepted))
    }

    /// `None` if the two leave two gaps.
    pub fn union(self, other: Self) -> Option<Self> {
        let extend = |first: Self, second: Self| {
            let start = first.distance_to(second);
            let span = start.saturating_add(second.span).max(first.span).min(mask(self.width));
            (start <= first.span.saturating_add(1)).then(|| Self::new(first.low, span, self.width))
        };
        extend(self, other).or_else(|| extend(other, self))
    }

    /// An interval that holds all that both do: exactly that, where it is one.
    pub fn narrowed(self, other: Self) -> Self {
        let exact = || self.complement()?.union(other.complement()?)?.complement();
        exact().unwrap_or(if self.span <= other.span { self } else { other })
    }

    /// The one comparison that accepts just these numbers: an equality if there is one, and else a strict one.
    pub fn as_comparison(self) -> Option<(IntPredicate, ApInt)> {
        let (outside, sign) = (self.complement()?, 1 << (self.width - 1));
        let below = || ApInt::new(self.width, self.low.wrapping_sub(1));
        Some(match () {
            _ if self.span == 0 => (IntPredicate::Eq, self.low()),
            _ if outside.span == 0 => (IntPredicate::Ne, outside.low()),
            _ if self.low == sign => (IntPredicate::Slt, outside.low()),
            _ if outside.low == sign => (IntPredicate::Sgt, below()),
            _ if self.low == 0 => (IntPredicate::Ult, outside.low()),
            _ if outside.low == 0 => (IntPredicate::Ugt, below()),
            _ => return None,
        })
    }

    fn new(low: u128, span: u128, width: u32) -> Self {
        Self { low: low & mask(width), span: span & mask(width), width }
    }

    fn distance_to(self, other: Self) -> u128 {
        other.low.wrapping_sub(self.low) & mask(self.width)
    }
}

fn mask(width: u32) -> u128 {
    u128::MAX >> (128 - width)
}
