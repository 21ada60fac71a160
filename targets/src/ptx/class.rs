//! The classes of registers.

use isel::machine::{Bank, RegType};

pub const PRED: RegType = RegType::int(1);
pub const B32: RegType = RegType::int(32);
pub const B64: RegType = RegType::int(64);
pub const F16: RegType = RegType::float(16);
pub const F32: RegType = RegType::float(32);
pub const F64: RegType = RegType::float(64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Class {
    Pred,
    B32,
    B64,
    /// For 16-bit floats. The hardware has no narrow integer registers, so `i8` and `i16` live in `B32`.
    B16,
    F32,
    F64,
}

impl Class {
    pub const ALL: [Self; 6] = [Self::Pred, Self::B32, Self::B64, Self::B16, Self::F32, Self::F64];

    pub fn of(ty: RegType) -> Self {
        match (ty.bank, ty.bits) {
            (Bank::Int, 1) => Self::Pred,
            (Bank::Int, ..=32) => Self::B32,
            (Bank::Int, _) => Self::B64,
            (Bank::Float, 16) => Self::B16,
            (Bank::Float, 32) => Self::F32,
            (Bank::Float, _) => Self::F64,
        }
    }

    /// What the names of its registers start with.
    pub fn prefix(self) -> &'static str {
        ["%p", "%r", "%rd", "%h", "%f", "%fd"][self as usize]
    }
}
