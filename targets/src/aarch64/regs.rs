//! The registers and the condition codes.

use isel::code::DwarfReg;
use isel::machine::{Bank, PhysReg, RegSet};

pub const fn x(number: u8) -> PhysReg {
    PhysReg::new(Bank::Int, number)
}

/// Never allocated, so that one instruction can become several once the frame is known.
pub const SCRATCH: PhysReg = x(16);
pub const FP: PhysReg = x(29);
pub const LR: PhysReg = x(30);
/// The zero register has this number too, but an instruction is given that as the immediate 0.
pub const SP: PhysReg = x(31);

pub const fn range(bank: Bank, first: u8, last: u8) -> RegSet {
    RegSet::first(bank, last + 1).without(RegSet::first(bank, first))
}

pub const ALLOCATABLE: RegSet =
    range(Bank::Int, 0, 29).without(RegSet::of(&[SCRATCH])).union(range(Bank::Float, 0, 31));
/// A call preserves only their low 64 bits.
pub const HALF_SAVED: RegSet = range(Bank::Float, 8, 15);
pub const CALLEE_SAVED: RegSet = range(Bank::Int, 19, 29).union(HALF_SAVED);
pub const CALLER_SAVED: RegSet = ALLOCATABLE.without(CALLEE_SAVED);

pub const fn dwarf(reg: PhysReg) -> DwarfReg {
    DwarfReg(reg.number() as u16 + if matches!(reg.bank(), Bank::Float) { 64 } else { 0 })
}

/// Instructions that do nothing on a processor that lacks them.
pub mod hint {
    pub const XPACLRI: i64 = 7;
    pub const PACIASP: i64 = 25;
    pub const AUTIASP: i64 = 29;
    pub const BTI_C: i64 = 34;
    pub const BTI_J: i64 = 36;
}

pub mod cc {
    use ir::{FloatPredicate, IntPredicate};
    use isel::machine::{Cond, FlagSet};

    pub const NAMES: [&str; 14] = ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"];

    pub const EQUAL: Cond = Cond(0);
    pub const NOT_EQUAL: Cond = Cond(1);
    pub const CARRY: Cond = Cond(2);
    /// A subtraction that borrows clears the carry flag.
    pub const BORROW: Cond = Cond(3);
    pub const NEGATIVE: Cond = Cond(4);
    pub const OVERFLOW: Cond = Cond(6);
    pub const HIGHER: Cond = Cond(8);
    pub const GREATER_OR_EQUAL: Cond = Cond(10);
    pub const GREATER: Cond = Cond(12);
    /// What `cbz` and `tbz` ask of their register. Neither this nor its inverse involves the flags.
    pub const IS_ZERO: Cond = Cond(16);

    /// What holds after `cmp a, b` if `a predicate b`.
    pub fn of(predicate: IntPredicate) -> Cond {
        match predicate {
            IntPredicate::Eq => EQUAL,
            IntPredicate::Uge => CARRY,
            IntPredicate::Ugt => HIGHER,
            IntPredicate::Sge => GREATER_OR_EQUAL,
            IntPredicate::Sgt => GREATER,
            _ => of(predicate.inverse()).inverse(),
        }
    }

    /// The same after `fcmp`, which sets the carry and overflow flags for a NaN. `None` if no one condition does.
    pub fn of_floats(predicate: FloatPredicate) -> Option<Cond> {
        use FloatPredicate::*;
        match predicate {
            Oeq => Some(EQUAL),
            Ogt => Some(GREATER),
            Oge => Some(GREATER_OR_EQUAL),
            Olt => Some(NEGATIVE),
            Ugt => Some(HIGHER),
            Uno => Some(OVERFLOW),
            One | Ueq | True | False => None,
            _ => of_floats(predicate.inverse()).map(Cond::inverse),
        }
    }

    /// The bits N, Z, C and V, set so that `cond` holds.
    pub fn flags_making(cond: Cond) -> i64 {
        [4, 0, 2, 0, 8, 0, 1, 0, 2, 0, 0, 8, 0, 4][usize::from(cond.0)]
    }

    pub fn flags_tested(cond: Cond) -> FlagSet {
        match Cond(cond.0 & !1) {
            IS_ZERO => FlagSet::empty(),
            CARRY => FlagSet::CARRY,
            HIGHER => FlagSet::ALL,
            _ => FlagSet::REST,
        }
    }
}
