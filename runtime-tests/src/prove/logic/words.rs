//! The operations that terms are built with.

use std::ops;

use ir::{ApInt, Signedness};

use super::term::{Kind, Term};

impl Term {
    pub fn constant(bits: ApInt) -> Self {
        let width = bits.width();
        Self::new(Kind::Constant(bits), width, &[])
    }

    pub fn number(width: u32, value: u64) -> Self {
        Self::constant(ApInt::new(width, value))
    }

    pub fn truth(holds: bool) -> Self {
        Self::number(1, holds.into())
    }

    /// A constant of this term's width.
    pub fn like(self, value: i64) -> Self {
        Self::constant(ApInt::signed(self.width(), value))
    }

    pub fn as_u64(self) -> Option<u64> {
        self.as_constant()?.to_u64()
    }

    /// Whether the condition has folded to false.
    pub fn is_never(self) -> bool {
        self.as_u64() == Some(0)
    }

    pub fn any(conditions: impl IntoIterator<Item = Self>) -> Self {
        conditions.into_iter().fold(Self::truth(false), |any, condition| any | condition)
    }

    pub fn all(conditions: impl IntoIterator<Item = Self>) -> Self {
        conditions.into_iter().fold(Self::truth(true), |all, condition| all & condition)
    }

    pub fn binary(self, kind: Kind, other: Self) -> Self {
        assert_eq!(self.width(), other.width(), "the operands of {kind:?} differ in width");
        let width = if matches!(kind, Kind::Equal | Kind::Below) { 1 } else { self.width() };
        Self::new(kind, width, &[self, other])
    }

    pub fn choose(self, then: Self, otherwise: Self) -> Self {
        Self::new(Kind::Choose, then.width(), &[self, then, otherwise])
    }

    pub fn equals(self, other: Self) -> Self {
        self.binary(Kind::Equal, other)
    }

    pub fn is_zero(self) -> Self {
        self.equals(self.like(0))
    }

    pub fn below(self, other: Self) -> Self {
        self.binary(Kind::Below, other)
    }

    pub fn less(self, signedness: Signedness, other: Self) -> Self {
        match signedness {
            Signedness::Unsigned => self.below(other),
            Signedness::Signed => self.sign().equals(other.sign()).choose(self.below(other), self.sign()),
        }
    }

    pub fn slice(self, low: u32, width: u32) -> Self {
        assert!(width > 0 && low + width <= self.width(), "the slice is out of range");
        Self::new(Kind::Extract(low), width, &[self])
    }

    pub fn sign(self) -> Self {
        self.slice(self.width() - 1, 1)
    }

    pub fn above(self, low: Self) -> Self {
        Self::new(Kind::Concat, self.width() + low.width(), &[self, low])
    }

    /// Lowest first.
    pub fn join(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().reduce(|low, high| high.above(low)).expect("a word has a part")
    }

    /// Extends or truncates.
    pub fn resize(self, signedness: Signedness, width: u32) -> Self {
        let Some(added @ 1..) = width.checked_sub(self.width()) else { return self.slice(0, width) };
        let zeros = Self::number(added, 0);
        if signedness == Signedness::Signed { self.sign().choose(!zeros, zeros) } else { zeros }.above(self)
    }

    pub fn zext(self, width: u32) -> Self {
        self.resize(Signedness::Unsigned, width)
    }

    pub fn sext(self, width: u32) -> Self {
        self.resize(Signedness::Signed, width)
    }

    pub fn negate_if(self, condition: Self) -> Self {
        condition.choose(self.like(0) - self, self)
    }

    /// A sum with its constants last, where they cancel between addresses.
    pub fn offset_by(self, other: Self) -> Self {
        let ((base, offset), (other_base, other_offset)) = (self.base_and_offset(), other.base_and_offset());
        base + other_base + (offset + other_offset)
    }

    /// A difference with its constants last.
    pub fn distance_from(self, other: Self) -> Self {
        let ((base, offset), (other_base, other_offset)) = (self.base_and_offset(), other.base_and_offset());
        base - other_base + (offset - other_offset)
    }

    fn base_and_offset(self) -> (Self, Self) {
        match self.operands(Kind::Add) {
            Some([base, offset]) if offset.as_constant().is_some() => (base, offset),
            _ if self.as_constant().is_some() => (self.like(0), self),
            _ => (self, self.like(0)),
        }
    }
}

macro_rules! operators {
    ($($operator:ident::$method:ident = $kind:ident;)*) => {$(
        impl ops::$operator for Term {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.binary(Kind::$kind, other)
            }
        }
    )*};
}

operators! {
    BitAnd::bitand = And;
    BitOr::bitor = Or;
    BitXor::bitxor = Xor;
    Add::add = Add;
    Sub::sub = Sub;
    Mul::mul = Mul;
    Div::div = UDiv;
    Rem::rem = URem;
    Shl::shl = Shl;
    Shr::shr = LShr;
}

impl ops::Not for Term {
    type Output = Self;

    fn not(self) -> Self {
        Self::new(Kind::Not, self.width(), &[self])
    }
}
