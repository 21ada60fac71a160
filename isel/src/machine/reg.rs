//! Registers, virtual and physical.

use ir::{Type, entity};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bank {
    Int,
    /// Floats and vectors.
    Float,
}

/// A register as an instruction sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegType {
    pub bank: Bank,
    pub bits: u8,
}

impl RegType {
    pub const fn int(bits: u8) -> Self {
        Self { bank: Bank::Int, bits }
    }

    pub const fn float(bits: u8) -> Self {
        Self { bank: Bank::Float, bits }
    }

    /// For a register type of the target.
    pub fn of(ty: Type) -> Self {
        if ty.is_int() || ty.is_ptr() { Self::int(ty.bits() as u8) } else { Self::float(ty.bits() as u8) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PhysReg(u8);

impl PhysReg {
    const PER_BANK: u8 = 32;
    pub(super) const COUNT: u8 = 2 * Self::PER_BANK;

    /// `number` is the one in the instruction encoding.
    pub const fn new(bank: Bank, number: u8) -> Self {
        assert!(number < Self::PER_BANK);
        Self(bank as u8 * Self::PER_BANK + number)
    }

    pub const fn bank(self) -> Bank {
        if self.0 < Self::PER_BANK { Bank::Int } else { Bank::Float }
    }

    pub const fn number(self) -> u8 {
        self.0 % Self::PER_BANK
    }

    /// Its number among the registers of both banks.
    pub(super) const fn index(self) -> usize {
        self.0 as usize
    }
}

entity!(
    /// The first numbers are the physical registers. Before allocation, only reserved ones occur, like the stack pointer.
    Reg,
    "%"
);

impl Reg {
    pub fn physical(self) -> Option<PhysReg> {
        (self.0 < PhysReg::COUNT.into()).then_some(PhysReg(self.0 as u8))
    }
}

impl From<PhysReg> for Reg {
    fn from(reg: PhysReg) -> Self {
        Self(reg.0.into())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegSet(u64);

impl RegSet {
    pub const EMPTY: Self = Self(0);
    pub const ALL: Self = Self(u64::MAX);

    pub const fn of(mut regs: &[PhysReg]) -> Self {
        let mut set = Self::EMPTY;
        while let [reg, rest @ ..] = regs {
            (set, regs) = (set.with(*reg), rest);
        }
        set
    }

    /// The first `count` registers of a bank.
    pub const fn first(bank: Bank, count: u8) -> Self {
        Self(((1 << count) - 1) << PhysReg::new(bank, 0).0)
    }

    pub const fn with(self, reg: PhysReg) -> Self {
        Self(self.0 | 1 << reg.0)
    }

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub const fn in_bank(self, bank: Bank) -> Self {
        self.intersection(Self::first(bank, PhysReg::PER_BANK))
    }

    /// Narrows the set to the `liked` registers, unless that leaves none.
    pub const fn preferring(self, liked: Self) -> Self {
        if self.intersection(liked).is_empty() { self } else { self.intersection(liked) }
    }

    pub const fn avoiding(self, disliked: Self) -> Self {
        self.preferring(Self::ALL.without(disliked))
    }

    pub const fn contains(self, reg: PhysReg) -> bool {
        self.0 >> reg.0 & 1 == 1
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn lowest(self) -> Option<PhysReg> {
        (self.0 != 0).then_some(PhysReg(self.0.trailing_zeros() as u8))
    }

    pub fn iter(mut self) -> impl Iterator<Item = PhysReg> {
        std::iter::from_fn(move || {
            let lowest = self.lowest()?;
            self.0 &= self.0 - 1;
            Some(lowest)
        })
    }
}

impl From<PhysReg> for RegSet {
    fn from(reg: PhysReg) -> Self {
        Self::EMPTY.with(reg)
    }
}

impl From<Option<PhysReg>> for RegSet {
    fn from(reg: Option<PhysReg>) -> Self {
        reg.map_or(Self::EMPTY, Self::from)
    }
}

impl FromIterator<PhysReg> for RegSet {
    fn from_iter<I: IntoIterator<Item = PhysReg>>(regs: I) -> Self {
        regs.into_iter().fold(Self::EMPTY, Self::with)
    }
}
