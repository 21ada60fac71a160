//! How likely each edge is: from branch weights where the IR has them, and else by heuristics in the manner of Ball
//! and Larus ("Branch Prediction for Free", 1993).

use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;

use super::{Cfg, Loops};
use crate::{BlockId, FloatPredicate, FnAttrs, Function, IntPredicate, Op, Value, side_table};

/// The weight of an edge that leaves a loop, or that can only end in a cold call or a trap, against 1 for any other.
const LOOP_EXIT: f32 = 1.0 / 15.0;
const COLD: f32 = 1.0 / 2048.0;
/// The weight of a compare's unexpected outcome.
const UNEXPECTED: f32 = 0.6;

pub struct Probabilities {
    /// Where a block's edges start.
    starts: SecondaryMap<BlockId, u32>,
    edges: Vec<f32>,
}

impl Probabilities {
    pub fn new(func: &Function, cfg: &Cfg, loops: &Loops) -> Self {
        let cold = cold_blocks(func, cfg);
        let mut all = Self { starts: side_table(cfg.block_bound()), edges: Vec::with_capacity(2 * cfg.block_bound()) };
        let mut shares = side_table::<BlockId, f32>(cfg.block_bound());
        for &block in cfg.reverse_postorder() {
            let weights = target_weights(func, loops, &cold, block);
            let total: f32 = weights.iter().sum();
            for (&target, weight) in func.successors(block).iter().zip(weights) {
                shares[target] += weight / total;
            }
            all.starts[block] = all.edges.len() as u32;
            all.edges.extend(cfg.successors(block).iter().map(|&target| std::mem::take(&mut shares[target])));
        }
        all
    }

    /// Each distinct successor with its probability.
    pub fn edges<'a>(&'a self, cfg: &'a Cfg, block: BlockId) -> impl Iterator<Item = (BlockId, f32)> {
        cfg.successors(block).iter().copied().zip(self.edges[self.starts[block] as usize..].iter().copied())
    }
}

/// A positive weight for each of the terminator's targets.
fn target_weights(func: &Function, loops: &Loops, cold: &EntitySet<BlockId>, block: BlockId) -> SmallVec<[f32; 2]> {
    let terminator = func.terminator(block);
    let targets = func.targets(terminator);
    if let Some(given) = func.notes.branch_weights.get(&terminator).filter(|given| given.len() == targets.len()) {
        return given.iter().map(|&weight| (weight as f32).max(0.01)).collect();
    }

    let structural = |&target| match () {
        _ if cold.contains(target) => COLD,
        _ if loops.leaves(block, target) => LOOP_EXIT,
        _ => 1.0,
    };
    let mut weights: SmallVec<[f32; 2]> = targets.iter().map(structural).collect();
    if func.op(terminator) == Op::Branch
        && let Some(expected) = expected_outcome(func, func.args(terminator)[0])
    {
        weights[usize::from(expected)] *= UNEXPECTED;
    }
    weights
}

/// Pointers and floats are seldom equal, and integers are seldom zero, -1 or negative.
fn expected_outcome(func: &Function, condition: Value) -> Option<bool> {
    use IntPredicate::*;
    match func.expr(condition)? {
        (Op::ICmp(predicate), &[a, b]) => match (predicate, func.as_i64(b)) {
            (Eq | Ne, _) if func.ty(a).is_ptr() => Some(predicate == Ne),
            (Eq | Ne, Some(0 | -1)) => Some(predicate == Ne),
            (Slt | Sgt, Some(-1..=1)) => Some(predicate == Sgt),
            _ => None,
        },
        (Op::FCmp(FloatPredicate::Oeq | FloatPredicate::Uno), _) => Some(false),
        (Op::FCmp(FloatPredicate::Une | FloatPredicate::Ord), _) => Some(true),
        _ => None,
    }
}

fn cold_blocks(func: &Function, cfg: &Cfg) -> EntitySet<BlockId> {
    let is_cold = |inst| {
        matches!(func.op(inst), Op::Unreachable | Op::LandingPad { .. })
            || func.call_attrs(inst).contains(FnAttrs::COLD)
    };
    let mut cold = EntitySet::new();
    for &block in cfg.reverse_postorder().iter().rev() {
        let successors = cfg.successors(block);
        let leads_to_cold = !successors.is_empty() && successors.iter().all(|&next| cold.contains(next));
        if leads_to_cold || func.insts(block).any(is_cold) {
            cold.insert(block);
        }
    }
    cold
}
