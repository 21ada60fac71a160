//! The registers and the condition codes.

use isel::code::DwarfReg;
use isel::machine::{Bank, PhysReg, RegSet};

pub const fn gpr(number: u8) -> PhysReg {
    PhysReg::new(Bank::Int, number)
}

pub const fn xmm(number: u8) -> PhysReg {
    PhysReg::new(Bank::Float, number)
}

pub const RAX: PhysReg = gpr(0);
pub const RCX: PhysReg = gpr(1);
pub const RDX: PhysReg = gpr(2);
pub const RBX: PhysReg = gpr(3);
pub const RSP: PhysReg = gpr(4);
pub const RBP: PhysReg = gpr(5);
pub const RSI: PhysReg = gpr(6);
pub const RDI: PhysReg = gpr(7);
pub const R8: PhysReg = gpr(8);
pub const R9: PhysReg = gpr(9);
/// It carries no argument and is not preserved, so it is free in a prologue and at a tail call.
pub const R11: PhysReg = gpr(11);
pub const XMM0: PhysReg = xmm(0);

pub const ALL: RegSet = RegSet::first(Bank::Int, 16).union(RegSet::first(Bank::Float, 16));
pub const CALLEE_SAVED: RegSet = RegSet::of(&[RBX, RBP, gpr(12), gpr(13), gpr(14), gpr(15)]);
pub const CALLER_SAVED: RegSet = ALL.without(CALLEE_SAVED.with(RSP));

/// For a general register. DWARF orders the first eight differently from the encoding.
pub fn dwarf(reg: PhysReg) -> DwarfReg {
    DwarfReg([0, 2, 1, 3, 7, 6, 4, 5].get(usize::from(reg.number())).copied().unwrap_or(reg.number().into()))
}

pub mod cc {
    use ir::IntPredicate;
    use isel::machine::{Cond, FlagSet};

    pub const OVERFLOW: Cond = Cond(0);
    pub const CARRY: Cond = Cond(2);
    pub const BELOW: Cond = CARRY;
    pub const ABOVE_OR_EQUAL: Cond = Cond(3);
    pub const EQUAL: Cond = Cond(4);
    pub const NOT_EQUAL: Cond = Cond(5);
    pub const BELOW_OR_EQUAL: Cond = Cond(6);
    pub const ABOVE: Cond = Cond(7);
    pub const SIGN: Cond = Cond(8);
    pub const PARITY: Cond = Cond(10);
    pub const LESS: Cond = Cond(12);
    pub const GREATER: Cond = Cond(15);

    /// What holds after `cmp a, b` if `a predicate b`.
    pub fn of(predicate: IntPredicate) -> Cond {
        match predicate {
            IntPredicate::Eq => EQUAL,
            IntPredicate::Ult => BELOW,
            IntPredicate::Ugt => ABOVE,
            IntPredicate::Slt => LESS,
            IntPredicate::Sgt => GREATER,
            _ => of(predicate.inverse()).inverse(),
        }
    }

    pub fn flags_tested(cond: Cond) -> FlagSet {
        match cond {
            BELOW | ABOVE_OR_EQUAL => FlagSet::CARRY,
            BELOW_OR_EQUAL | ABOVE => FlagSet::ALL,
            _ => FlagSet::REST,
        }
    }
}
