//! A machine instruction's one declaration. Its register constraints, its bytes and its text all follow from it.

use super::{PhysReg, RegSet, RegType};

#[derive(Clone, Copy)]
pub struct Form<E> {
    pub encoding: E,
    pub kind: Kind,
    pub clobbers: RegSet,
    pub reads: FlagSet,
    pub writes: FlagSet,
    /// The first two operands may be exchanged, if the condition, where there is one, is inverted.
    pub commutes: bool,
    roles: [Role; MAX_ROLES],
    role_count: usize,
}

const MAX_ROLES: usize = 6;

/// What an operand is. An instruction has one argument for each role, and may have fixed registers after those.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Written after all inputs are read.
    Def(RegType),
    Use(RegType),
    /// Read, and then overwritten with a result.
    Tied(RegType),
    /// Read from a register, a spill slot or an address.
    RegOrMem(RegType),
    RegOrImm(RegType),
    /// Read from this register, which the instruction names.
    Fixed(PhysReg, RegType),
    /// Read from this register without naming it.
    In(PhysReg),
    /// Written to this register without naming it.
    Out(PhysReg),
    Imm,
    Mem,
    Cond,
    /// A modifier or a template, on a target that writes text.
    Text,
    /// A block or a symbol to go to.
    Target,
}

/// What the shared passes need to know about a form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Only computes its results and flags, unless it is given an address.
    Pure,
    /// Computes its address operand, and does not access it.
    Address,
    /// Stays even if its results are unused.
    Effect,
    /// Clears all but this many low bits of its operand.
    ZeroExtend(u8),
    /// Only writes the flags.
    Compare,
    /// Makes an `i1` of a condition.
    SaveFlag,
    /// Makes its condition hold exactly if an `i1` is true. The next instruction, and no other, reads that.
    RestoreFlag,
    Call,
    Jump,
    /// Goes to its block's first successor if its condition holds, and else to the second.
    Branch,
    IndirectJump,
    /// A return or a tail call, which the epilogue precedes.
    Exit,
    /// Ends a block that control never leaves.
    Halt,
}

bitflags::bitflags! {
    /// The carry stands apart, since some instructions write the other flags and spare it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct FlagSet: u8 {
        const CARRY = 1;
        const REST = 2;
        const ALL = 3;
    }
}

impl<E: Copy> Form<E> {
    pub const fn new(encoding: E, roles: &[Role]) -> Self {
        let mut padded = [Role::Imm; MAX_ROLES];
        padded.split_at_mut(roles.len()).0.copy_from_slice(roles);
        Self {
            encoding,
            kind: Kind::Pure,
            clobbers: RegSet::EMPTY,
            reads: FlagSet::empty(),
            writes: FlagSet::empty(),
            commutes: false,
            roles: padded,
            role_count: roles.len(),
        }
    }

    pub const fn encoded(self, encoding: E) -> Self {
        Self { encoding, ..self }
    }

    pub const fn kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    pub const fn clobbers(self, clobbers: RegSet) -> Self {
        Self { clobbers, ..self }
    }

    /// A form with a condition also reads the flags that it tests.
    pub const fn reads(self, reads: FlagSet) -> Self {
        Self { reads, ..self }
    }

    pub const fn writes(self, writes: FlagSet) -> Self {
        Self { writes, ..self }
    }

    pub const fn commutes(self) -> Self {
        Self { commutes: true, ..self }
    }

    /// A member of a family of widths: registers that were declared with no bits get these.
    pub const fn with_width(mut self, bits: u8) -> Self {
        let mut index = 0;
        while index < self.role_count {
            if let Role::Def(ty) | Role::Use(ty) | Role::Tied(ty) | Role::RegOrMem(ty) = &mut self.roles[index]
                && ty.bits == 0
            {
                ty.bits = bits;
            }
            index += 1;
        }
        self
    }
}

impl<E> Form<E> {
    pub fn roles(&self) -> &[Role] {
        &self.roles[..self.role_count]
    }

    pub fn is(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl<E: std::fmt::Display> Form<E> {
    /// The encoding's name. One encoding may serve a register form and a memory form, so the latter is marked.
    pub fn name(&self) -> String {
        format!("{}{}", self.encoding, if self.roles().contains(&Role::Mem) { ".m" } else { "" })
    }
}
