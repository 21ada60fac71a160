//! What is known about the lanes of vectors.

use smallvec::{SmallVec, smallvec};

use super::{Function, Value};
use crate::{CastOp, Constant, Op};

/// How many instructions [`Function::is_uniform`] looks through.
const MAX_DEPTH: u32 = 4;

/// For each lane of a shuffle's result, the lane of its sources that it takes; `None` for poison.
pub type Picks = SmallVec<[Option<u32>; 16]>;

impl Function {
    /// Reads the last operand of a `shufflevector`.
    pub fn shuffle_picks(&self, picks: Value) -> Picks {
        match self.as_constant(picks) {
            Some(Constant::Vector(lanes)) => lanes.iter().map(|&lane| self.as_u64(lane).map(|at| at as u32)).collect(),
            _ => smallvec![None; self.ty(picks).lanes() as usize],
        }
    }

    /// Whether all lanes of a vector of integers are surely equal.
    pub fn is_uniform(&self, vector: Value) -> bool {
        self.is_uniform_within(vector, MAX_DEPTH)
    }

    fn is_uniform_within(&self, vector: Value, depth: u32) -> bool {
        let are_uniform = |args: &[Value]| depth > 0 && args.iter().all(|&arg| self.is_uniform_within(arg, depth - 1));
        match self.expr(vector) {
            Some((Op::ShuffleVector, &[source, _, picks])) => {
                let is_in_source = |pick: &Option<u32>| pick.is_some_and(|at| at < self.ty(source).lanes());
                self.as_splat(picks).is_some()
                    || self.shuffle_picks(picks).iter().all(is_in_source) && are_uniform(&[source])
            }
            Some((Op::Binary(_) | Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc), args)) => are_uniform(args),
            _ => self.as_constant(vector).is_some_and(|constant| match constant {
                Constant::Vector(lanes) => lanes.iter().all(|&lane| lane == lanes[0]),
                _ => true,
            }),
        }
    }
}
