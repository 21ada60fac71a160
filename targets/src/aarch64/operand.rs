//! The kinds of operands. Each stands for a role, a field of the instruction word and a piece of text.

use ir::{Signedness, Type};
use isel::machine::{Address, AddressMode, Base, RegType, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// `places` has the lowest bit of each field that gets the register's number.
    Register {
        role: Role,
        places: u32,
        syntax: Syntax,
    },
    /// Takes no argument: the form's sample has it encoded already.
    Literal(&'static str),
    /// An argument that the instruction does not name.
    Implicit(Role),

    Unsigned {
        at: u8,
        bits: u8,
    },
    /// Twelve bits, which may be shifted up by twelve.
    Addend,
    /// A repeated run of ones.
    Mask,
    /// What `movz` or, inverted, `movn` gives.
    Half {
        is_inverted: bool,
    },
    /// Which 16 bits `movk` writes, as a shift.
    HalfShift,
    /// The bits of a `double` that has eight of significance.
    SmallFloat,
    /// A byte for each lane.
    Byte,
    /// The kind of access, the level of the cache, and whether the data streams.
    Prefetch,

    /// A [`Shift`] of the register before it.
    Shifted,
    /// An [`Extension`] of the register before it.
    Extended,
    LeftShift,
    /// The start and the width of a field that moves down to bit 0.
    FromBit,
    TakenBits,
    /// The same for a field that moves up from bit 0.
    ToBit,
    PlacedBits,
    /// Of the register before it.
    Lane,
    /// The same, in an instruction that has two.
    SourceLane,
    /// How far each lane is shifted.
    LanesLeft,
    LanesRight,

    Cond,
    /// The instruction that an alias stands for has the opposite condition.
    InverseCond,
    /// This and the next two are part of the mnemonic.
    BranchCond,
    ZeroCond,
    /// The bits that make an atomic operation acquire and release. The argument has them in its lowest two.
    Ordering {
        acquire: u8,
        release: u8,
    },
    TestedBit,
    /// A block or a function, at a distance of this many bits of words.
    Target {
        bits: u8,
    },

    /// Any address for which [`fits`] holds, or a symbol's low bits beside its page, which is given as the index.
    Memory,
    PairMemory,
    /// A register in brackets.
    Pointer,
    /// These three are parts of a symbol's or of data's address.
    Page,
    LowBits,
    HighBits,
    /// Tells the linker which thread-local a call is for.
    Descriptor,
}

/// How a register is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// `w0`, `d0`
    Scalar,
    /// `v0.4s`
    Vector,
    /// `v0.2d`, in a form for lanes of 32 bits
    Widened,
    /// `s0`, in the same
    OneLane,
    /// `v0.s`
    Element,
    /// `{v0.16b}`
    Table,
}

impl Operand {
    pub const fn role(self) -> Option<Role> {
        use Operand::*;
        Some(match self {
            Literal(_) => return None,
            Register { role, .. } | Implicit(role) => role,
            Cond | InverseCond | BranchCond | ZeroCond => Role::Cond,
            Target { .. } | Descriptor => Role::Target,
            Memory | PairMemory | Pointer | Page | LowBits | HighBits => Role::Mem,
            _ => Role::Imm,
        })
    }
}

/// Registers by the field that they go in, named as in Arm's manual. One without a width has its form's.
pub mod fields {
    use isel::machine::RegType;
    use isel::machine::Role::{self, *};

    use super::{Operand, Syntax};

    pub const R: RegType = RegType::int(0);
    pub const W: RegType = RegType::int(32);
    pub const X: RegType = RegType::int(64);
    pub const F: RegType = RegType::float(0);

    pub const D: u32 = 1;
    pub const N: u32 = 1 << 5;
    pub const A: u32 = 1 << 10;
    pub const M: u32 = 1 << 16;

    pub const fn scalar(role: Role, places: u32) -> Operand {
        Operand::Register { role, places, syntax: Syntax::Scalar }
    }

    pub const fn vector(role: Role, places: u32) -> Operand {
        Operand::Register { role, places, syntax: Syntax::Vector }
    }

    pub const fn element(role: Role, places: u32) -> Operand {
        Operand::Register { role, places, syntax: Syntax::Element }
    }

    pub const RD: Operand = scalar(Def(R), D);
    /// These may be the zero register.
    pub const RN: Operand = scalar(RegOrImm(R), N);
    pub const RM: Operand = scalar(RegOrImm(R), M);
    pub const RA: Operand = scalar(RegOrImm(R), A);
    pub const RT: Operand = scalar(RegOrImm(R), D);
    /// This may not, since its number would mean the stack pointer.
    pub const RN_OR_SP: Operand = scalar(Use(R), N);
    pub const WN: Operand = scalar(Use(W), N);
    pub const WM: Operand = scalar(Use(W), M);

    pub const FD: Operand = scalar(Def(F), D);
    pub const FN: Operand = scalar(Use(F), N);
    pub const FM: Operand = scalar(Use(F), M);
    pub const FA: Operand = scalar(Use(F), A);
    pub const FT: Operand = scalar(Use(F), D);
    pub const VD: Operand = vector(Def(F), D);
    pub const VN: Operand = vector(Use(F), N);
    pub const VM: Operand = vector(Use(F), M);
}

/// A register operand's type in a form of this width.
pub fn register_type(role: Role, bits: u8) -> RegType {
    match role {
        Role::Def(ty) | Role::Use(ty) | Role::Tied(ty) | Role::RegOrImm(ty) | Role::Fixed(_, ty) => {
            RegType { bits: if ty.bits == 0 { bits } else { ty.bits }, ..ty }
        }
        _ => unreachable!("{role:?} names no register"),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shift {
    Left,
    Right,
    SignedRight,
    Rotate,
}

impl Shift {
    pub const NAMES: [&str; 4] = ["lsl", "lsr", "asr", "ror"];

    /// The argument for [`Operand::Shifted`].
    pub fn by(self, amount: u32) -> i64 {
        (self as i64) << 6 | i64::from(amount)
    }
}

#[derive(Clone, Copy)]
pub struct Extension {
    pub from: Type,
    pub signedness: Signedness,
}

impl Extension {
    pub const NAMES: [&str; 8] = ["uxtb", "uxth", "uxtw", "uxtx", "sxtb", "sxth", "sxtw", "sxtx"];
    pub const MAX_SHIFT: u32 = 4;

    /// The argument for [`Operand::Extended`].
    pub fn shifted_by(self, amount: u32) -> i64 {
        ((self.signedness as u32) << 5 | self.from.store_size().ilog2() << 3 | amount).into()
    }
}

/// Whether an access of `size` bytes can have this offset from a register.
pub fn fits(offset: i32, size: u32) -> bool {
    is_scaled(offset, size) || is_short(offset)
}

fn is_scaled(offset: i32, size: u32) -> bool {
    (offset as u32).is_multiple_of(size) && offset as u32 / size < 1 << 12
}

/// An offset that needs no scaling, and that may be written back.
pub fn is_short(offset: i32) -> bool {
    (-256..256).contains(&offset)
}

/// The same as [`fits`], for a pair of such accesses.
pub fn fits_pair(offset: i32, size: u32) -> bool {
    offset % size as i32 == 0 && (-64..64).contains(&(offset / size as i32))
}

/// Whether an access takes the encoding, and the mnemonic, with an unscaled offset.
pub fn is_unscaled(address: Address, size: u32) -> bool {
    matches!(address, Address { base: Base::Reg(_), index: None, mode: AddressMode::Plain, .. })
        && !is_scaled(address.offset, size)
}
