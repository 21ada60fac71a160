//! The types of SSA values: scalars and vectors of them.
//!
//! They are plain data, so nothing is interned and threads share no table. Aggregates are no values; see
//! [`Shape`](crate::Shape).

use std::fmt;

/// Every supported target has 64-bit pointers.
pub const POINTER_BITS: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum FloatKind {
    Half,
    BFloat,
    Float,
    Double,
    #[strum(serialize = "x86_fp80")]
    Fp80,
    Fp128,
}

impl FloatKind {
    pub const fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::Fp80 => 80,
            Self::Fp128 => 128,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AddrSpace(pub u16);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scalar {
    Int(u16),
    Float(FloatKind),
    Ptr(AddrSpace),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Type {
    scalar: Scalar,
    /// Zero for a scalar: `<1 x i32>` is not `i32`.
    lanes: u16,
}

impl Type {
    pub const MAX_INT_BITS: u32 = u16::MAX as u32;
    pub const MAX_LANES: u32 = u16::MAX as u32;

    pub const I1: Self = Self::int(1);
    pub const I8: Self = Self::int(8);
    pub const I16: Self = Self::int(16);
    pub const I32: Self = Self::int(32);
    pub const I64: Self = Self::int(64);
    pub const I128: Self = Self::int(128);
    pub const F16: Self = Self::float(FloatKind::Half);
    pub const BFLOAT: Self = Self::float(FloatKind::BFloat);
    pub const F32: Self = Self::float(FloatKind::Float);
    pub const F64: Self = Self::float(FloatKind::Double);
    pub const F80: Self = Self::float(FloatKind::Fp80);
    pub const F128: Self = Self::float(FloatKind::Fp128);
    pub const PTR: Self = Self::ptr(AddrSpace(0));

    pub const fn int(bits: u32) -> Self {
        assert!(bits > 0 && bits <= Self::MAX_INT_BITS);
        Self { scalar: Scalar::Int(bits as u16), lanes: 0 }
    }

    pub const fn float(kind: FloatKind) -> Self {
        Self { scalar: Scalar::Float(kind), lanes: 0 }
    }

    pub const fn ptr(space: AddrSpace) -> Self {
        Self { scalar: Scalar::Ptr(space), lanes: 0 }
    }

    /// A vector of this type's element.
    pub const fn vector(self, lanes: u32) -> Self {
        assert!(lanes > 0 && lanes <= Self::MAX_LANES);
        Self { scalar: self.scalar, lanes: lanes as u16 }
    }

    pub const fn scalar(self) -> Scalar {
        self.scalar
    }

    /// The type of one lane. A scalar is its own element.
    pub const fn element(self) -> Self {
        Self { scalar: self.scalar, lanes: 0 }
    }

    /// `element` in this type's number of lanes.
    pub const fn with_element(self, element: Self) -> Self {
        Self { scalar: element.scalar, lanes: self.lanes }
    }

    /// Integers as wide as this type's lanes.
    pub const fn as_ints(self) -> Self {
        self.with_element(Self::int(self.element_bits()))
    }

    /// One for a scalar.
    pub const fn lanes(self) -> u32 {
        if self.lanes == 0 { 1 } else { self.lanes as u32 }
    }

    pub const fn is_vector(self) -> bool {
        self.lanes != 0
    }

    /// A scalar integer. For vectors too, ask of [`Self::element`].
    pub const fn is_int(self) -> bool {
        matches!(self, Self { scalar: Scalar::Int(_), lanes: 0 })
    }

    /// A scalar float.
    pub const fn is_float(self) -> bool {
        matches!(self, Self { scalar: Scalar::Float(_), lanes: 0 })
    }

    /// A scalar pointer.
    pub const fn is_ptr(self) -> bool {
        matches!(self, Self { scalar: Scalar::Ptr(_), lanes: 0 })
    }

    /// The format of a float, or of a vector's floats.
    pub const fn float_kind(self) -> Option<FloatKind> {
        match self.scalar {
            Scalar::Float(kind) => Some(kind),
            _ => None,
        }
    }

    pub const fn element_bits(self) -> u32 {
        match self.scalar {
            Scalar::Int(bits) => bits as u32,
            Scalar::Float(kind) => kind.bits(),
            Scalar::Ptr(_) => POINTER_BITS,
        }
    }

    pub const fn bits(self) -> u32 {
        self.element_bits() * self.lanes()
    }

    /// The bytes that a load or store touches. Lanes are packed, even those that do not fill a byte.
    pub const fn store_size(self) -> u32 {
        self.bits().div_ceil(8)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.scalar {
            _ if self.is_vector() => write!(out, "<{} x {}>", self.lanes, self.element()),
            Scalar::Int(bits) => write!(out, "i{bits}"),
            Scalar::Float(kind) => write!(out, "{kind}"),
            Scalar::Ptr(AddrSpace(0)) => write!(out, "ptr"),
            Scalar::Ptr(AddrSpace(space)) => write!(out, "ptr addrspace({space})"),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
