//! How an instruction touches memory.

use strum::{EnumIter, EnumString, IntoStaticStr};

use crate::op::op_families;
use crate::{Align, TbaaTag};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub align: Align,
    pub volatile: bool,
    pub atomic: Option<AtomicOrdering>,
    pub tbaa: Option<TbaaTag>,
}

impl Access {
    pub const fn aligned(align: Align) -> Self {
        Self { align, volatile: false, atomic: None, tbaa: None }
    }

    /// Neither volatile nor atomic, so it may be moved, merged, split or dropped.
    pub fn is_simple(self) -> bool {
        !self.volatile && self.atomic.is_none()
    }

    /// The access to a piece that starts `offset` bytes in.
    pub fn at_offset(self, offset: u64) -> Self {
        Self { align: self.align.at_offset(offset), tbaa: None, ..self }
    }
}

op_families! {
    pub enum AtomicOrdering {
        Unordered, Monotonic, Acquire, Release,
        #[strum(serialize = "acq_rel")] AcqRel,
        #[strum(serialize = "seq_cst")] SeqCst,
    }

    pub enum RmwOp { Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin, FAdd, FSub, FMax, FMin }
}
