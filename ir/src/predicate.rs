//! The conditions of `icmp` and `fcmp`.

use std::cmp::Ordering;

use strum::{EnumIter, EnumString, IntoEnumIterator, IntoStaticStr};

use crate::op::op_families;
use crate::{ApInt, Signedness};

op_families! {
    pub enum IntPredicate { Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge }

    /// In this order, a variant's number has a bit for each outcome that it accepts: equal, greater, less, unordered.
    pub enum FloatPredicate { False, Oeq, Ogt, Oge, Olt, Ole, One, Ord, Uno, Ueq, Ugt, Uge, Ult, Ule, Une, True }
}

impl IntPredicate {
    /// Holds exactly when `self` does not.
    pub fn inverse(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Uge, Ugt, Ule, Ult, Sge, Sgt, Sle, Slt][self as usize]
    }

    /// The same condition with the operands exchanged.
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle][self as usize]
    }

    /// The same order on unsigned numbers.
    pub fn unsigned(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Ult, Ule, Ugt, Uge][self as usize]
    }

    /// Whether `other` holds of any two operands of which `self` does.
    pub fn implies(self, other: Self) -> bool {
        use IntPredicate::*;
        self == other
            || matches!(
                (self, other),
                (Eq, Ule | Uge | Sle | Sge) | (Ult, Ule | Ne) | (Ugt, Uge | Ne) | (Slt, Sle | Ne) | (Sgt, Sge | Ne)
            )
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }

    /// Equality counts as unsigned.
    pub fn signedness(self) -> Signedness {
        if self == self.unsigned() { Signedness::Unsigned } else { Signedness::Signed }
    }

    pub fn holds(self, a: &ApInt, b: &ApInt) -> bool {
        let order = match self.signedness() {
            Signedness::Unsigned => a.ucmp(b),
            Signedness::Signed => a.scmp(b),
        };
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Ult | Self::Slt => order.is_lt(),
            Self::Ule | Self::Sle => order.is_le(),
            Self::Ugt | Self::Sgt => order.is_gt(),
            Self::Uge | Self::Sge => order.is_ge(),
        }
    }
}

impl FloatPredicate {
    /// Holds exactly when `self` does not.
    pub fn inverse(self) -> Self {
        Self::accepting(self as usize ^ 0b1111)
    }

    /// The same condition with the operands exchanged.
    pub fn swapped(self) -> Self {
        let outcomes = self as usize;
        Self::accepting(outcomes & 0b1001 | (outcomes & 0b0010) << 1 | (outcomes & 0b0100) >> 1)
    }

    /// `None` stands for unordered.
    pub fn holds(self, outcome: Option<Ordering>) -> bool {
        let bit = match outcome {
            Some(Ordering::Equal) => 0b0001,
            Some(Ordering::Greater) => 0b0010,
            Some(Ordering::Less) => 0b0100,
            None => 0b1000,
        };
        self as usize & bit != 0
    }

    fn accepting(outcomes: usize) -> Self {
        Self::iter().nth(outcomes).expect("every set of four outcomes has a predicate")
    }
}
