//! What a wide value holds above the bits of a narrower type, and how each operation passes that on.

use std::ops::RangeInclusive;

use crate::analysis::KnownBits;
use crate::{ApInt, BinOp, CastOp, Constant, Flags, Function, Op, Signedness, Value};

bitflags::bitflags! {
    /// Which extensions of its own low bits a value equals, unless the original is poison. With none, the bits above
    /// are arbitrary.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Fill: u8 {
        const ZERO = 1;
        const SIGN = 2;
    }
}

impl From<Signedness> for Fill {
    fn from(signedness: Signedness) -> Self {
        match signedness {
            Signedness::Unsigned => Self::ZERO,
            Signedness::Signed => Self::SIGN,
        }
    }
}

impl Fill {
    /// What can be seen of a value above its low `bits`.
    pub fn of(func: &Function, value: Value, bits: u32) -> Self {
        if let Some(Constant::Vector(lanes)) = func.as_constant(value) {
            return lanes.iter().fold(Self::all(), |fill, &lane| fill & Self::of(func, lane, bits));
        }
        let known = KnownBits::of(func, value);
        let width = func.ty(value).element_bits();
        let signed_bits = match func.expr(value) {
            Some((Op::Cast(CastOp::SExt), &[source])) => func.ty(source).element_bits(),
            Some((Op::Binary(BinOp::AShr), &[_, amount])) => {
                let amount = func.as_splat(amount).and_then(ApInt::to_u64).unwrap_or(0);
                u64::from(width).saturating_sub(amount) as u32
            }
            _ => (!&known.ones).active_bits() + 1,
        };
        Self::when(known.active_bits() <= bits, signed_bits <= bits || known.active_bits() < bits)
    }

    /// That of every number in the range. `bits` is at most 64.
    pub fn of_range(range: RangeInclusive<i128>, bits: u32) -> Self {
        let is_within = |least: i128| least <= *range.start() && *range.end() < least + (1 << bits);
        Self::when(is_within(0), is_within(-(1 << (bits - 1))))
    }

    fn when(is_zero_filled: bool, is_sign_filled: bool) -> Self {
        Self::from_bits_retain(u8::from(is_zero_filled) | u8::from(is_sign_filled) << 1)
    }

    /// An extension that gives the wide value back; where none does, the cheaper.
    pub(super) fn signedness(self) -> Signedness {
        if self == Self::SIGN { Signedness::Signed } else { Signedness::Unsigned }
    }

    /// The fills that an operation with these flags keeps, since it does not wrap in the narrow type.
    pub(super) fn kept_by(flags: Flags) -> Self {
        Self::when(flags.contains(Flags::NUW), flags.contains(Flags::NSW))
    }

    pub(super) fn no_wrap_flags(self) -> Flags {
        let flag = |fill, flag| if self.contains(fill) { flag } else { Flags::empty() };
        flag(Self::ZERO, Flags::NUW) | flag(Self::SIGN, Flags::NSW)
    }

    /// The fill of a wide result. `kept` is what arithmetic keeps.
    pub(super) fn after(op: BinOp, a: Self, b: Self, kept: Self) -> Self {
        use BinOp::*;
        match op {
            And if a.is_all() || b.is_all() => Self::all(),
            And => a & b | (a | b) & Self::ZERO,
            Add | Sub | Mul => a & b & kept,
            Shl => a & kept,
            LShr | UDiv | URem if a.is_all() => a,
            LShr | UDiv | URem => a & Self::ZERO,
            AShr if a.contains(Self::SIGN) => a,
            AShr => Self::empty(),
            _ => a & b,
        }
    }
}
