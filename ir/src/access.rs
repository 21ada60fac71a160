//! How an instruction touches memory.

use strum::{EnumIter, EnumString, IntoStaticStr};

use crate::op::op_families;
use crate::{Align, TbaaTag};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub align: Align,
    pub volatile: bool,
    pub atomic: Option<AtomicOrdering>,
    /// Whom an atomic access synchronizes with.
    pub scope: SyncScope,
    pub tbaa: Option<TbaaTag>,
}

impl Access {
    pub const fn aligned(align: Align) -> Self {
        Self { align, volatile: false, atomic: None, scope: SyncScope::System, tbaa: None }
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

    /// A `syncscope`, from the narrowest. A wider one is always correct.
    pub enum SyncScope { SingleThread, Block, Cluster, Device, System }

    pub enum RmwOp {
        Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin,
        #[strum(serialize = "uinc_wrap")] UIncWrap,
        #[strum(serialize = "udec_wrap")] UDecWrap,
        FAdd, FSub, FMax, FMin,
    }
}
