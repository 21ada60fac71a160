//! The names under which a cost table lists operations.

use std::fmt;

use ir::{
    Access, Align, AtomicOrdering, BinOp, CallId, CastOp, FloatPredicate, IntPredicate, MathFn, Op, OverflowOp, RmwOp,
    Signedness, SyncScope, TernOp, UnOp,
};
use strum::IntoEnumIterator;

const ACCESS: Access = Access::aligned(Align::ONE);

/// An operation without the details that its cost does not depend on, such as a predicate or an alignment.
///
/// It shows as LLVM's keyword, or as an intrinsic's name without its prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Opcode(Op);

impl Opcode {
    pub fn op(self) -> Op {
        self.0
    }

    /// All that a table may name, in the order in which it prints them.
    pub fn all() -> impl Iterator<Item = Self> {
        let others = [
            Op::AddCarry,
            Op::SubBorrow,
            Op::ICmp(IntPredicate::Eq),
            Op::FCmp(FloatPredicate::Oeq),
            Op::Select,
            Op::ExtractElement,
            Op::InsertElement,
            Op::ShuffleVector,
            Op::Load(ACCESS),
            Op::Store(ACCESS),
            Op::AtomicRmw(RmwOp::Add, ACCESS),
            Op::CmpXchg(ACCESS),
            Op::Fence { ordering: AtomicOrdering::SeqCst, scope: SyncScope::System },
            Op::Branch,
            Op::Call(CallId::from_u32(0)),
        ];
        (BinOp::iter().map(Op::Binary))
            .chain(UnOp::iter().filter(|&op| op != UnOp::Freeze).map(Op::Unary))
            .chain(TernOp::iter().map(Op::Ternary))
            .chain(MathFn::iter().map(Op::Math))
            .chain(CastOp::iter().map(Op::Cast))
            .chain(OverflowOp::iter().map(Op::Overflow))
            .chain(Signedness::iter().map(Op::MulWide))
            .chain(others)
            .map(Self)
    }
}

impl From<Op> for Opcode {
    fn from(op: Op) -> Self {
        Self(match op {
            Op::ICmp(_) => Op::ICmp(IntPredicate::Eq),
            Op::FCmp(_) => Op::FCmp(FloatPredicate::Oeq),
            Op::Load(_) => Op::Load(ACCESS),
            Op::Store(_) => Op::Store(ACCESS),
            Op::AtomicRmw(..) => Op::AtomicRmw(RmwOp::Add, ACCESS),
            Op::CmpXchg(_) => Op::CmpXchg(ACCESS),
            Op::Fence { .. } => Op::Fence { ordering: AtomicOrdering::SeqCst, scope: SyncScope::System },
            Op::Call(_) | Op::Invoke(_) => Op::Call(CallId::from_u32(0)),
            op => op,
        })
    }
}

impl fmt::Display for Opcode {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let name = self.0.to_string();
        match self.0 {
            // Without its prefix it would be the cast.
            Op::Unary(UnOp::Trunc) => out.write_str(&name),
            _ => out.write_str(name.trim_start_matches("llvm.").trim_start_matches("minicc.")),
        }
    }
}
