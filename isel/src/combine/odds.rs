//! Guesses from a condition's operands whether a branch on it would be hard to predict.
//!
//! A guess is a range. A rule takes the end that speaks against it, so it acts only if it pays over the whole range,
//! and `speculate` and `unselect` cannot both want the same choice.

use ir::{BinOp, BlockId, CastOp, Function, InstId, IntPredicate, Op, Value};
use smallvec::SmallVec;

use crate::cost::{Flow, Odds, Predictability};

/// How many instructions are searched for the source of a condition.
const BUDGET: usize = 12;
/// A loop with more blocks is an interpreter or a parser, where the path so far says much about the data.
const MAX_LOOP_BLOCKS: usize = 24;

/// The odds of a branch or select if the predictor does as well as can be hoped, and as badly as must be feared.
pub(super) struct OddsRange {
    pub best: Odds,
    pub worst: Odds,
}

impl OddsRange {
    pub fn of(func: &Function, flow: &Flow, inst: InstId) -> Self {
        let (block, noted) = (func.block_of(inst), Odds::noted(func, inst));
        let guessed = if func.op(inst) == Op::Branch { flow.odds(func, block) } else { noted };
        let header = flow.loops.header_of(block).filter(|&header| flow.loops.body(header).len() <= MAX_LOOP_BLOCKS);
        let in_loop = header.map(|header| Loop { func, flow, header });
        let (odds, [best, worst]) = match noted.predictability {
            Predictability::Unknown if in_loop.is_some_and(|in_loop| in_loop.is_erratic(func.args(inst)[0])) => {
                (noted, [Predictability::Unknown, Predictability::Unpredictable])
            }
            Predictability::Unknown => (guessed, [Predictability::Regular, Predictability::Unknown]),
            stated => (noted, [stated; 2]),
        };
        Self { best: Odds { predictability: best, ..odds }, worst: Odds { predictability: worst, ..odds } }
    }
}

struct Loop<'a> {
    func: &'a Function,
    flow: &'a Flow,
    header: BlockId,
}

impl Loop<'_> {
    /// Whether the condition tests a bit of fresh data, or orders such data. A test for one value out of many, such as
    /// null, the end or an error, nearly always fails.
    fn is_erratic(&self, condition: Value) -> bool {
        let func = self.func;
        let is_bit = |value| {
            let mask = func.match_op(value, Op::Binary(BinOp::And)).and_then(|[_, mask]| func.as_u64(mask));
            mask.is_some_and(u64::is_power_of_two)
        };
        match func.expr(condition) {
            Some((Op::ICmp(_), &[a, _])) if func.ty(a).is_ptr() => false,
            Some((Op::ICmp(IntPredicate::Eq | IntPredicate::Ne), &[a, _])) => is_bit(a) && self.is_fresh(&[a]),
            Some((Op::FCmp(predicate), _)) if predicate == predicate.swapped() => false,
            Some((Op::ICmp(_) | Op::FCmp(_) | Op::Cast(CastOp::Trunc), operands)) => self.is_fresh(operands),
            _ => false,
        }
    }

    /// Whether a value is computed from an array's element that the loop reads, or from bits that it scrambles.
    fn is_fresh(&self, values: &[Value]) -> bool {
        let func = self.func;
        let mut pending = SmallVec::<[Value; 8]>::from_slice(values);
        for _ in 0..BUDGET {
            let Some(value) = pending.pop() else { break };
            let Some(inst) = self.definition(value) else { continue };
            match (func.op(inst), func.args(inst)) {
                (Op::Load(_), &[address]) if self.walks_an_array(address) => return true,
                (Op::Binary(BinOp::Xor), &[_, other]) if self.definition(other).is_some() => return true,
                (Op::Unary(_) | Op::Binary(_) | Op::Ternary(_) | Op::Cast(_) | Op::ExtractElement, operands) => {
                    pending.extend(operands.iter().copied().filter(|&operand| self.definition(operand).is_some()));
                }
                _ => {}
            }
        }
        false
    }

    /// The fields of an object that a loaded pointer leads to are mostly tags and flags, which seldom surprise.
    fn walks_an_array(&self, mut address: Value) -> bool {
        let func = self.func;
        for _ in 0..BUDGET {
            let Some(inst) = self.definition(address) else { break };
            match (func.op(inst), func.args(inst)) {
                (Op::PtrAdd { .. }, &[_, index]) if self.definition(index).is_some() => return true,
                (Op::PtrAdd { .. }, &[base, _]) => address = base,
                (Op::Phi, incoming) => {
                    let is_step =
                        |&next| matches!(func.expr(next), Some((Op::PtrAdd { .. }, &[base, _])) if base == address);
                    return incoming.iter().take(BUDGET).any(is_step);
                }
                _ => break,
            }
        }
        false
    }

    /// `None` for a value that the loop does not compute.
    fn definition(&self, value: Value) -> Option<InstId> {
        self.func.def_inst(value).filter(|&inst| self.flow.loops.contains(self.header, self.func.block_of(inst)))
    }
}
