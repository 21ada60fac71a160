//! Integers of any fixed width, in two's complement. Arithmetic wraps, and operands have one width.

use std::cmp::Ordering;
use std::{fmt, ops};

use num_bigint::BigUint;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ApInt {
    width: u32,
    bits: Bits,
}

/// `Small` exactly when the width is at most 128. Bits above the width are zero.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Bits {
    Small(u128),
    Big(BigUint),
}

impl ApInt {
    /// `value`, truncated or zero-extended.
    pub fn new(width: u32, value: impl Into<u128>) -> Self {
        let bits = match width {
            0 => Bits::Small(0),
            1..=128 => Bits::Small(value.into() & (u128::MAX >> (128 - width))),
            _ => Bits::Big(value.into().into()),
        };
        Self { width, bits }
    }

    /// `value`, truncated or sign-extended.
    pub fn signed(width: u32, value: impl Into<i128>) -> Self {
        Self::new(width.min(128), value.into() as u128).sext(width)
    }

    /// `value`, truncated or zero-extended.
    pub fn from_big(width: u32, value: BigUint) -> Self {
        let value = value & ((BigUint::from(1u8) << width) - 1u8);
        match u128::try_from(&value) {
            Ok(small) => Self::new(width, small),
            Err(_) => Self { width, bits: Bits::Big(value) },
        }
    }

    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Self {
        match bytes.len() {
            ..=16 => Self::new(width, bytes.iter().rfold(0, |value, &byte| value << 8 | u128::from(byte))),
            _ => Self::from_big(width, BigUint::from_bytes_le(bytes)),
        }
    }

    pub fn zero(width: u32) -> Self {
        Self::new(width, 0u8)
    }

    pub fn one(width: u32) -> Self {
        Self::new(width, 1u8)
    }

    pub fn all_ones(width: u32) -> Self {
        !&Self::zero(width)
    }

    /// Ones in the low `count` bits.
    pub fn low_ones(width: u32, count: u32) -> Self {
        !&Self::all_ones(width).shl(count)
    }

    pub fn signed_min(width: u32) -> Self {
        Self::one(width).shl(width - 1)
    }

    pub fn signed_max(width: u32) -> Self {
        Self::low_ones(width, width - 1)
    }

    pub fn width(&self) -> u32 {
        self.width
    }

    pub fn to_big(&self) -> BigUint {
        match &self.bits {
            Bits::Small(bits) => (*bits).into(),
            Bits::Big(bits) => bits.clone(),
        }
    }

    /// As many bytes as the width needs.
    pub fn to_le_bytes(&self) -> Vec<u8> {
        let mut bytes = match &self.bits {
            Bits::Small(bits) => bits.to_le_bytes().to_vec(),
            Bits::Big(bits) => bits.to_bytes_le(),
        };
        bytes.resize(self.width.div_ceil(8) as usize, 0);
        bytes
    }

    /// The unsigned value, if it fits.
    pub fn to_u128(&self) -> Option<u128> {
        match &self.bits {
            Bits::Small(bits) => Some(*bits),
            Bits::Big(bits) => bits.try_into().ok(),
        }
    }

    /// The unsigned value, if it fits.
    pub fn to_u64(&self) -> Option<u64> {
        self.to_u128()?.try_into().ok()
    }

    /// The signed value, if it fits.
    pub fn to_i64(&self) -> Option<i64> {
        match self.bits {
            Bits::Small(bits) => ((bits << (128 - self.width)) as i128 >> (128 - self.width)).try_into().ok(),
            Bits::Big(_) => Some(self.trunc(64)).filter(|low| low.sext(self.width) == *self)?.to_i64(),
        }
    }

    pub fn bit(&self, index: u32) -> bool {
        match &self.bits {
            Bits::Small(bits) => bits.checked_shr(index).is_some_and(|bits| bits & 1 == 1),
            Bits::Big(bits) => bits.bit(index.into()),
        }
    }

    pub fn is_zero(&self) -> bool {
        self.active_bits() == 0
    }

    pub fn is_one(&self) -> bool {
        self.active_bits() == 1
    }

    pub fn is_all_ones(&self) -> bool {
        self.count_ones() == self.width
    }

    pub fn is_negative(&self) -> bool {
        self.bit(self.width - 1)
    }

    /// The fewest bits that hold the unsigned value.
    pub fn active_bits(&self) -> u32 {
        match &self.bits {
            Bits::Small(bits) => 128 - bits.leading_zeros(),
            Bits::Big(bits) => bits.bits() as u32,
        }
    }

    pub fn leading_zeros(&self) -> u32 {
        self.width - self.active_bits()
    }

    pub fn trailing_zeros(&self) -> u32 {
        match &self.bits {
            Bits::Small(bits) => bits.trailing_zeros().min(self.width),
            Bits::Big(bits) => bits.trailing_zeros().map_or(self.width, |count| count as u32),
        }
    }

    pub fn count_ones(&self) -> u32 {
        match &self.bits {
            Bits::Small(bits) => bits.count_ones(),
            Bits::Big(bits) => bits.count_ones() as u32,
        }
    }

    pub fn exact_log2(&self) -> Option<u32> {
        (self.count_ones() == 1).then(|| self.trailing_zeros())
    }

    /// Zero-extends, or truncates if `width` is smaller.
    pub fn zext(&self, width: u32) -> Self {
        match &self.bits {
            Bits::Small(bits) => Self::new(width, *bits),
            Bits::Big(bits) => Self::from_big(width, bits.clone()),
        }
    }

    /// Sign-extends, or truncates if `width` is smaller.
    pub fn sext(&self, width: u32) -> Self {
        if width > self.width && self.is_negative() { !&(!self).zext(width) } else { self.zext(width) }
    }

    pub fn trunc(&self, width: u32) -> Self {
        self.zext(width)
    }

    /// The `width` bits from `offset` up; zero past the top.
    pub fn extract(&self, offset: u32, width: u32) -> Self {
        self.lshr(offset).zext(width)
    }

    /// Like the other shifts, takes any amount.
    pub fn shl(&self, amount: u32) -> Self {
        match &self.bits {
            Bits::Small(bits) => Self::new(self.width, bits.unbounded_shl(amount)),
            Bits::Big(bits) => Self::from_big(self.width, bits << amount.min(self.width)),
        }
    }

    pub fn lshr(&self, amount: u32) -> Self {
        match &self.bits {
            Bits::Small(bits) => Self::new(self.width, bits.unbounded_shr(amount)),
            Bits::Big(bits) => Self::from_big(self.width, bits >> amount),
        }
    }

    pub fn ashr(&self, amount: u32) -> Self {
        if self.is_negative() { !&(!self).lshr(amount) } else { self.lshr(amount) }
    }

    /// The signed minimum is its own absolute value.
    pub fn abs(&self) -> Self {
        if self.is_negative() { -self } else { self.clone() }
    }

    /// `None` for a zero divisor, as in the other divisions.
    pub fn udiv(&self, divisor: &Self) -> Option<Self> {
        (!divisor.is_zero()).then(|| self.combine(divisor, |a, b| a / b, |a, b| a / b))
    }

    pub fn urem(&self, divisor: &Self) -> Option<Self> {
        (!divisor.is_zero()).then(|| self.combine(divisor, |a, b| a % b, |a, b| a % b))
    }

    /// Rounds toward zero, and wraps on overflow.
    pub fn sdiv(&self, divisor: &Self) -> Option<Self> {
        let magnitude = self.abs().udiv(&divisor.abs())?;
        Some(if self.is_negative() == divisor.is_negative() { magnitude } else { -&magnitude })
    }

    pub fn srem(&self, divisor: &Self) -> Option<Self> {
        let magnitude = self.abs().urem(&divisor.abs())?;
        Some(if self.is_negative() { -&magnitude } else { magnitude })
    }

    pub fn ucmp(&self, other: &Self) -> Ordering {
        self.bits.cmp(&other.bits)
    }

    pub fn scmp(&self, other: &Self) -> Ordering {
        other.is_negative().cmp(&self.is_negative()).then_with(|| self.ucmp(other))
    }

    fn combine(&self, other: &Self, small: fn(u128, u128) -> u128, big: fn(&BigUint, &BigUint) -> BigUint) -> Self {
        assert_eq!(self.width, other.width, "operands differ in width");
        match (&self.bits, &other.bits) {
            (Bits::Small(a), Bits::Small(b)) => Self::new(self.width, small(*a, *b)),
            _ => Self::from_big(self.width, big(&self.to_big(), &other.to_big())),
        }
    }
}

macro_rules! binary_operators {
    ($($operator:ident::$method:ident = $small:expr;)*) => {$(
        impl ops::$operator for &ApInt {
            type Output = ApInt;

            fn $method(self, other: Self) -> ApInt {
                self.combine(other, $small, |a, b| ops::$operator::$method(a, b))
            }
        }
    )*};
}

binary_operators! {
    Add::add = u128::wrapping_add;
    Mul::mul = u128::wrapping_mul;
    BitAnd::bitand = ops::BitAnd::bitand;
    BitOr::bitor = ops::BitOr::bitor;
    BitXor::bitxor = ops::BitXor::bitxor;
}

impl ops::Not for &ApInt {
    type Output = ApInt;

    fn not(self) -> ApInt {
        match &self.bits {
            Bits::Small(bits) => ApInt::new(self.width, !bits),
            Bits::Big(bits) => ApInt::from_big(self.width, (BigUint::from(1u8) << self.width) - 1u8 - bits),
        }
    }
}

impl ops::Neg for &ApInt {
    type Output = ApInt;

    fn neg(self) -> ApInt {
        &!self + &ApInt::one(self.width)
    }
}

impl ops::Sub for &ApInt {
    type Output = ApInt;

    fn sub(self, other: Self) -> ApInt {
        ops::Add::add(self, &-other)
    }
}

/// Signed decimal, as in LLVM IR.
impl fmt::Display for ApInt {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}", if self.is_negative() { "-" } else { "" }, self.abs().to_big())
    }
}

impl fmt::Debug for ApInt {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "i{} {self}", self.width)
    }
}
