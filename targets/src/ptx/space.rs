//! PTX's state spaces, by the numbers that NVVM gives them.

use ir::{AddrSpace, Scalar, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Space {
    #[strum(serialize = "")]
    Generic = 0,
    #[strum(serialize = ".global")]
    Global = 1,
    #[strum(serialize = ".shared")]
    Shared = 3,
    #[strum(serialize = ".const")]
    Const = 4,
    #[strum(serialize = ".local")]
    Local = 5,
    #[strum(serialize = ".param")]
    Param = 101,
}

impl Space {
    pub fn numbered(AddrSpace(number): AddrSpace) -> Option<Self> {
        use Space::*;
        [Generic, Global, Shared, Const, Local, Param].into_iter().find(|&space| space as u16 == number)
    }

    /// For a pointer of a legal function.
    pub fn of(pointer: Type) -> Self {
        let Scalar::Ptr(number) = pointer.scalar() else { unreachable!("`{pointer}` is no pointer") };
        Self::numbered(number).expect("only pointers to known spaces have registers")
    }

    /// Where a variable lies. One that names no space is global.
    pub fn of_variable(number: AddrSpace) -> Option<Self> {
        Self::numbered(number).map(|space| if space == Self::Generic { Self::Global } else { space })
    }

    pub const fn number(self) -> AddrSpace {
        AddrSpace(self as u16)
    }

    pub fn pointer(self) -> Type {
        Type::ptr(self.number())
    }

    /// Whether another thread may write it.
    pub fn is_shared_by_threads(self) -> bool {
        matches!(self, Self::Generic | Self::Global | Self::Shared)
    }
}
