//! Values at run time, and their form in memory.

use super::halt::{Step, undefined};
use crate::{ApInt, POINTER_BITS, Type};

/// The bits of an integer, a float or a pointer. `None` is poison.
pub type Lane = Option<ApInt>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Datum {
    Scalar(Lane),
    Vector(Box<[Lane]>),
}

impl From<ApInt> for Datum {
    fn from(bits: ApInt) -> Self {
        Self::Scalar(Some(bits))
    }
}

impl Datum {
    pub fn pointer(address: u64) -> Self {
        ApInt::new(POINTER_BITS, address).into()
    }

    pub fn from_fn(ty: Type, mut lane: impl FnMut(usize) -> Lane) -> Self {
        if ty.is_vector() { Self::Vector((0..ty.lanes() as usize).map(lane).collect()) } else { Self::Scalar(lane(0)) }
    }

    pub fn poison(ty: Type) -> Self {
        Self::from_fn(ty, |_| None)
    }

    /// A scalar has one.
    pub fn lanes(&self) -> &[Lane] {
        match self {
            Self::Scalar(lane) => std::slice::from_ref(lane),
            Self::Vector(lanes) => lanes,
        }
    }

    /// A scalar's bits, unless it is poison.
    pub fn bits(&self) -> Option<&ApInt> {
        match self {
            Self::Scalar(lane) => lane.as_ref(),
            Self::Vector(_) => None,
        }
    }

    pub fn has_poison(&self) -> bool {
        self.lanes().iter().any(Option::is_none)
    }

    pub fn has_type(&self, ty: Type) -> bool {
        matches!(self, Self::Vector(_)) == ty.is_vector()
            && self.lanes().len() == ty.lanes() as usize
            && self.lanes().iter().flatten().all(|bits| bits.width() == ty.element_bits())
    }

    /// The bits of a scalar that may not be poison, because it is used as `role`.
    pub(super) fn defined(&self, role: &str) -> Step<&ApInt> {
        self.bits().ok_or_else(|| undefined(format_args!("{role} is poison")))
    }

    /// The low 64 bits of [`Self::defined`].
    pub(super) fn word(&self, role: &str) -> Step<u64> {
        self.defined(role).map(low_word)
    }

    /// Makes poison of the lanes that break a promise.
    pub(super) fn require(&mut self, holds: impl Fn(&ApInt) -> bool) {
        match self {
            Self::Scalar(lane) => *lane = lane.take().filter(holds),
            Self::Vector(lanes) => lanes.iter_mut().for_each(|lane| *lane = lane.take().filter(&holds)),
        }
    }

    /// Fills `ty.store_size()` bytes, and a mask of as many that has ones where they are poison.
    pub(super) fn encode(&self, ty: Type, bytes: &mut [u8], poison: &mut [u8]) {
        bytes.fill(0);
        poison.fill(0);
        let (width, stride) = (ty.element_bits() as usize, lane_bytes(ty));
        for (index, lane) in self.lanes().iter().enumerate() {
            match (stride, lane) {
                (Some(size), Some(bits)) => bytes[index * size..][..size].copy_from_slice(&bits.to_le_bytes()),
                (Some(size), None) => poison[index * size..][..size].fill(u8::MAX),
                (None, _) => {
                    let target = if lane.is_some() { &mut *bytes } else { &mut *poison };
                    let ones = (0..width).filter(|&bit| lane.as_ref().is_none_or(|bits| bits.bit(bit as u32)));
                    ones.map(|bit| index * width + bit).for_each(|at| target[at / 8] |= 1 << (at % 8));
                }
            }
        }
    }

    /// The reverse of [`Self::encode`].
    pub(super) fn decode(ty: Type, bytes: &[u8], poison: &[u8]) -> Self {
        let width = ty.element_bits();
        let field = |source: &[u8], index: usize| {
            let start = index * width as usize;
            let source = &source[start / 8..(start + width as usize).div_ceil(8)];
            match start as u32 % 8 {
                0 => ApInt::from_le_bytes(width, source),
                skipped => ApInt::from_le_bytes(skipped + width, source).extract(skipped, width),
            }
        };
        let is_clean = poison.iter().all(|&mask| mask == 0);
        Self::from_fn(ty, |index| (is_clean || field(poison, index).is_zero()).then(|| field(bytes, index)))
    }
}

/// The bytes that each lane has to itself, unless lanes share them.
fn lane_bytes(ty: Type) -> Option<usize> {
    (ty.lanes() == 1 || ty.element_bits().is_multiple_of(8)).then(|| ty.element().store_size() as usize)
}

pub(super) fn low_word(bits: &ApInt) -> u64 {
    bits.to_u64().or_else(|| bits.trunc(64).to_u64()).expect("64 bits fit")
}

/// The byte `junk`, repeated.
pub(super) fn junk_bits(width: u32, junk: u8) -> ApInt {
    ApInt::from_le_bytes(width, &vec![junk; width.div_ceil(8) as usize])
}

pub(super) fn junk_datum(ty: Type, junk: u8) -> Datum {
    Datum::from_fn(ty, |_| Some(junk_bits(ty.element_bits(), junk)))
}
