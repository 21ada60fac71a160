//! How an instruction touches memory.

use strum::{EnumIter, EnumString, IntoStaticStr};

use crate::op::op_families;
use crate::{Align, BinOp, TbaaTag};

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
        #[strum(serialize = "usub_cond")] USubCond,
        #[strum(serialize = "usub_sat")] USubSat,
        FAdd, FSub, FMax, FMin, FMaximum, FMinimum,
    }
}

impl RmwOp {
    /// What gives the new value from the old one and the operand, if one operation does.
    pub fn arithmetic(self) -> Option<BinOp> {
        Some(match self {
            Self::Xchg | Self::Nand | Self::UIncWrap | Self::UDecWrap | Self::USubCond => return None,
            Self::Add => BinOp::Add,
            Self::Sub => BinOp::Sub,
            Self::And => BinOp::And,
            Self::Or => BinOp::Or,
            Self::Xor => BinOp::Xor,
            Self::Max => BinOp::SMax,
            Self::Min => BinOp::SMin,
            Self::UMax => BinOp::UMax,
            Self::UMin => BinOp::UMin,
            Self::USubSat => BinOp::USubSat,
            Self::FAdd => BinOp::FAdd,
            Self::FSub => BinOp::FSub,
            Self::FMax => BinOp::MaxNum,
            Self::FMin => BinOp::MinNum,
            Self::FMaximum => BinOp::Maximum,
            Self::FMinimum => BinOp::Minimum,
        })
    }

    pub fn is_float(self) -> bool {
        self.arithmetic().is_some_and(BinOp::is_float)
    }
}
