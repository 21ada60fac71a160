//! State spaces. Each object stands apart from its neighbours, so an access that strays is caught.

use anyhow::{Context, Result, ensure};

use super::syntax::Space;

/// What memory holds before it is written, where PTX promises nothing.
const JUNK: u8 = 0xa5;
/// The unused bytes before each object.
const GAP: u64 = 256;
/// A generic address has its space in the bits from here up.
const WINDOW_SHIFT: u32 = 52;

/// An address within a state space.
#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub space: Space,
    pub offset: u64,
}

impl Address {
    pub fn from_generic(generic: u64) -> Self {
        let spaces = [Space::Const, Space::Shared, Space::Local, Space::Param];
        let space = spaces.into_iter().find(|&space| generic >> WINDOW_SHIFT == space as u64).unwrap_or(Space::Global);
        Self { space, offset: generic.wrapping_sub(window(space)) }
    }

    pub fn to_generic(self) -> u64 {
        self.offset.wrapping_add(window(self.space))
    }

    pub fn plus(self, bytes: u64) -> Self {
        Self { offset: self.offset.wrapping_add(bytes), ..self }
    }
}

/// The generic address at which a space begins. Global addresses are their own generic ones.
pub fn window(space: Space) -> u64 {
    (space as u64) << WINDOW_SHIFT
}

/// The objects of one space, by rising address.
pub struct Arena {
    space: Space,
    objects: Vec<(u64, Vec<u8>)>,
}

impl Arena {
    pub fn new(space: Space) -> Self {
        Self { space, objects: Vec::new() }
    }

    /// The object has the alignment that is asked for and no more.
    ///
    /// A global one lies across a multiple of 2^32, so that address arithmetic needs the carry into its high half.
    pub fn allocate(&mut self, size: u64, align: u64) -> Address {
        let end = self.objects.last().map_or(0, |(start, bytes)| start + bytes.len() as u64) + GAP;
        let least = if self.space == Space::Global { end.next_multiple_of(1 << 32) - size / 2 } else { end };
        let offset = least.next_multiple_of(align) | align;
        let fill = if matches!(self.space, Space::Global | Space::Const) { 0 } else { JUNK };
        self.objects.push((offset, vec![fill; size as usize]));
        Address { space: self.space, offset }
    }

    /// A point to which [`Self::release`] returns.
    pub fn mark(&self) -> usize {
        self.objects.len()
    }

    pub fn release(&mut self, mark: usize) {
        self.objects.truncate(mark);
    }

    pub fn bytes(&mut self, offset: u64, size: u64, align: u64) -> Result<&mut [u8]> {
        let space = self.space;
        ensure!(offset.is_multiple_of(align), "{space} address {offset:#x} is not aligned to {align} bytes");
        let after = self.objects.partition_point(|&(start, _)| start <= offset);
        let within = self.objects[..after].last_mut().and_then(|(start, bytes)| {
            bytes.get_mut((offset - *start) as usize..).and_then(|rest| rest.get_mut(..size as usize))
        });
        within.with_context(|| format!("the {size} bytes at {space} address {offset:#x} are out of bounds"))
    }
}

pub fn decode(bytes: &[u8]) -> u128 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u128::from(byte))
}

pub fn encode(value: u128, bytes: &mut [u8]) {
    bytes.copy_from_slice(&value.to_le_bytes()[..bytes.len()]);
}
