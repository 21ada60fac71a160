//! Sizes and alignments, as a module's `datalayout` gives them.

use crate::{Scalar, Type};

/// A power of two, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Align {
    log2: u8,
}

impl Align {
    pub const ONE: Self = Self { log2: 0 };

    pub const fn new(bytes: u64) -> Option<Self> {
        if bytes.is_power_of_two() { Some(Self::at_least(bytes)) } else { None }
    }

    /// The smallest alignment of `bytes` or more.
    pub const fn at_least(bytes: u64) -> Self {
        Self { log2: bytes.next_power_of_two().trailing_zeros() as u8 }
    }

    pub const fn bytes(self) -> u64 {
        1 << self.log2
    }

    pub const fn log2(self) -> u32 {
        self.log2 as u32
    }

    pub const fn round_up(self, size: u64) -> u64 {
        size.next_multiple_of(self.bytes())
    }

    /// What is known of an address `offset` bytes past one with this alignment.
    pub fn at_offset(self, offset: u64) -> Self {
        Self { log2: self.log2.min(offset.trailing_zeros() as u8) }
    }
}

/// The memory that an object takes, padding included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    pub size: u64,
    pub align: Align,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    /// The `datalayout` string, if the module has one.
    pub spelling: Option<String>,
    /// ABI alignments by width in bits. A later entry overrides an earlier one.
    pub ints: Vec<(u32, Align)>,
    pub floats: Vec<(u32, Align)>,
    pub vectors: Vec<(u32, Align)>,
    /// The alignments that variables of integer types get, where those are given apart.
    pub preferred_ints: Vec<(u32, Align)>,
}

impl Default for DataLayout {
    /// Natural alignment up to 16 bytes, which is what the supported targets use.
    fn default() -> Self {
        let ints = [8, 16, 32, 64, 128].map(|bits| (bits, Align::at_least(u64::from(bits / 8))));
        Self {
            spelling: None,
            ints: ints.to_vec(),
            floats: Vec::new(),
            vectors: Vec::new(),
            preferred_ints: Vec::new(),
        }
    }
}

impl DataLayout {
    pub fn layout_of(&self, ty: Type) -> Layout {
        let align = self.listed_align(ty).unwrap_or(Align::at_least(ty.store_size().into()));
        Layout { size: align.round_up(ty.store_size().into()), align }
    }

    pub fn preferred_align(&self, ty: Type) -> Align {
        let fits = |&&(bits, _): &&(u32, Align)| ty.is_int() && bits == ty.bits().next_power_of_two().max(8);
        self.preferred_ints.iter().filter(fits).map(|entry| entry.1).fold(self.layout_of(ty).align, Align::max)
    }

    fn listed_align(&self, ty: Type) -> Option<Align> {
        let find = |table: &[(u32, Align)], bits| table.iter().rfind(|entry| entry.0 == bits).map(|entry| entry.1);
        match ty.scalar() {
            _ if ty.is_vector() => find(&self.vectors, ty.bits()),
            Scalar::Float(_) => find(&self.floats, ty.bits()),
            Scalar::Ptr(_) => None,
            Scalar::Int(_) => {
                // An unlisted integer aligns as the next wider one, or else as the widest.
                let widths = || self.ints.iter().map(|entry| entry.0);
                find(&self.ints, widths().filter(|&bits| bits >= ty.bits()).min().or(widths().max())?)
            }
        }
    }
}
