//! The code to be priced: some of a function's instructions, how often each runs, and a change to try on them.
//!
//! A rule builds its new instructions in place, unused, and takes the region around them. Priced as it is, the region
//! gives the cost of the old code, because what nothing needs costs nothing. After [`Region::substitute`] it gives the
//! cost of the new code, in which the old instructions count only as far as they have other users.

use ir::analysis::{Cfg, Loops, Probabilities};
use ir::{BlockId, Function, InstId, Op, Value};

/// A loop with more instructions is priced through a window.
const MAX_LOOP: usize = 160;
/// How many instructions a window has on each side of its subject.
const WINDOW_REACH: usize = 24;

/// The analyses that regions are made from. They hold until the function's control flow changes.
pub struct Flow {
    pub cfg: Cfg,
    pub loops: Loops,
    pub probabilities: Probabilities,
}

impl Flow {
    pub fn new(func: &Function) -> Self {
        let cfg = Cfg::new(func);
        let loops = Loops::new(&cfg);
        Self { probabilities: Probabilities::new(func, &cfg, &loops), cfg, loops }
    }

    /// Of the conditional branch that ends `block`.
    pub fn odds(&self, func: &Function, block: BlockId) -> Odds {
        let probability = self.probabilities.edges(&self.cfg, block).next().map_or(1.0, |(_, probability)| probability);
        Odds { probability, ..Odds::noted(func, func.terminator(block)) }
    }
}

/// What is known of the outcomes of a branch or select.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Odds {
    /// That the condition holds.
    pub probability: f32,
    pub predictability: Predictability,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Predictability {
    /// The IR has weights. The predictor is taken to know as much as they say, and no more.
    Weighted,
    /// The IR says `!unpredictable`.
    Unpredictable,
    /// The probability is a guess, and the outcomes may follow a pattern.
    Unknown,
    /// The probability is a guess, and the condition is of a kind that mostly does follow one.
    Regular,
    /// The select goes with another's branch, which is priced there.
    Shared,
}

impl Odds {
    /// What the IR says of a branch or select. Without weights the odds are even.
    pub fn noted(func: &Function, inst: InstId) -> Self {
        let weighted = match func.notes.branch_weights.get(&inst).map(AsRef::as_ref) {
            Some(&[taken, other]) if taken.max(other) > 0 => Some(taken as f32 / (taken as f32 + other as f32)),
            _ => None,
        };
        let predictability = match weighted {
            _ if func.notes.unpredictable.contains(&inst) => Predictability::Unpredictable,
            Some(_) => Predictability::Weighted,
            None => Predictability::Unknown,
        };
        Self { probability: weighted.unwrap_or(0.5), predictability }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Region {
    /// A definition comes before its uses, but for those by the header's phis.
    pub(super) steps: Vec<Step>,
    /// How often each edge is taken in one run of the region.
    pub(super) edges: Vec<(BlockId, BlockId, f32)>,
    /// If the region is a loop's body, the block whose phis carry values to the next iteration.
    pub(super) header: Option<BlockId>,
    pub(super) substitutions: Vec<(Value, Value)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub inst: InstId,
    /// How often it runs in one run of the region.
    pub weight: f32,
    /// For a branch that may be mispredicted, or a select that is priced as one.
    pub odds: Option<Odds>,
    pub is_omitted: bool,
}

/// Making regions.
impl Region {
    /// The innermost loop around `inst` if that is small, and else a window of its block.
    pub fn around(func: &Function, flow: &Flow, inst: InstId) -> Self {
        Self::small_loop(func, flow, func.block_of(inst)).unwrap_or_else(|| Self::window(func, inst))
    }

    /// The innermost loop around the first of `blocks` if that is small, and else those blocks: the end of the first,
    /// the start of the last, and all of those between. They are in topological order, and entered only at the first.
    pub fn around_blocks(func: &Function, flow: &Flow, blocks: &[BlockId]) -> Self {
        let holds_all = |region: &Self| {
            blocks.iter().all(|&block| region.header.is_some_and(|header| flow.loops.contains(header, block)))
        };
        let in_loop = Self::small_loop(func, flow, blocks[0]).filter(holds_all);
        in_loop.unwrap_or_else(|| Self::between(func, flow, blocks, WINDOW_REACH))
    }

    /// From `margin` instructions before the first block's terminator to as many after the last block's phis.
    pub fn between(func: &Function, flow: &Flow, blocks: &[BlockId], margin: usize) -> Self {
        let mut region = Self::default();
        for (index, &block) in blocks.iter().enumerate() {
            if index == 0 {
                let first = func.insts_backwards(block).take(margin + 1).last().expect("a block has a terminator");
                region.add_block(func, flow, block, first, usize::MAX);
            } else {
                let limit = if index + 1 == blocks.len() { func.phis(block).count() + margin } else { usize::MAX };
                region.add_whole_block(func, flow, block, limit);
            }
        }
        region
    }

    /// One iteration of a loop of any size. A loop inside it counts as running once.
    pub fn of_loop(func: &Function, flow: &Flow, header: BlockId) -> Self {
        Self { header: Some(header), ..Self::default() }.with_blocks(func, flow, flow.loops.body(header))
    }

    /// One call of a function of any size. A loop in it counts as running once.
    pub fn of_function(func: &Function, flow: &Flow) -> Self {
        Self::default().with_blocks(func, flow, flow.loops.order())
    }

    /// Straight-line code that runs once, in this order.
    pub fn of_insts(insts: impl IntoIterator<Item = InstId>) -> Self {
        let steps = insts.into_iter().map(|inst| Step { inst, weight: 1.0, odds: None, is_omitted: false });
        Self { steps: steps.collect(), ..Self::default() }
    }

    /// The neighbours of `inst` in its block.
    pub fn window(func: &Function, inst: InstId) -> Self {
        let first = reach(inst, |inst| func.prev_inst(inst));
        let end = func.next_inst(reach(inst, |inst| func.next_inst(inst)));
        Self::of_insts(std::iter::successors(Some(first), |&inst| {
            func.next_inst(inst).filter(|&next| Some(next) != end)
        }))
    }

    /// One iteration of the innermost loop around `block`, if that is small and holds no other.
    pub fn small_loop(func: &Function, flow: &Flow, block: BlockId) -> Option<Self> {
        let header = flow.loops.header_of(block)?;
        let body = flow.loops.body(header);
        let is_small = body.iter().flat_map(|&block| func.insts(block)).nth(MAX_LOOP).is_none();
        (is_small && !body[1..].iter().any(|&block| flow.loops.is_header(block)))
            .then(|| Self::of_loop(func, flow, header))
    }

    /// Adds an instruction that runs `weight` times in one run of the region.
    pub fn push(&mut self, inst: InstId, weight: f32) {
        self.steps.push(Step { inst, weight, odds: None, is_omitted: false });
    }

    fn with_blocks(mut self, func: &Function, flow: &Flow, blocks: &[BlockId]) -> Self {
        blocks.iter().for_each(|&block| self.add_whole_block(func, flow, block, usize::MAX));
        self
    }

    fn add_whole_block(&mut self, func: &Function, flow: &Flow, block: BlockId, limit: usize) {
        self.add_block(func, flow, block, func.first_inst(block).expect("a block ends in a terminator"), limit);
    }

    fn add_block(&mut self, func: &Function, flow: &Flow, block: BlockId, first: InstId, limit: usize) {
        let inflow = self.edges.iter().filter(|edge| edge.1 == block).map(|edge| edge.2);
        let weight = if self.steps.is_empty() { 1.0 } else { inflow.sum() };
        // A loop is left once, however often it repeats, so its exits are no part of an iteration's cost.
        let stays = |&(to, _): &(BlockId, f32)| self.header.is_none_or(|header| flow.loops.contains(header, to));
        let edges = || flow.probabilities.edges(&flow.cfg, block).filter(stays);
        let staying: f32 = edges().map(|(_, probability)| probability).sum();
        let odds =
            (func.op(func.terminator(block)) == Op::Branch && edges().count() == 2).then(|| flow.odds(func, block));
        let edges: smallvec::SmallVec<[_; 2]> =
            edges().map(|(to, probability)| (block, to, weight * probability / staying)).collect();

        self.edges.extend(edges);
        for inst in std::iter::successors(Some(first), |&inst| func.next_inst(inst)).take(limit) {
            self.steps.push(Step {
                inst,
                weight,
                odds: odds.filter(|_| func.op(inst) == Op::Branch),
                is_omitted: false,
            });
        }
    }
}

/// Trying changes. An instruction outside the region is ignored.
impl Region {
    /// Prices the code as if every use of `old` were one of `new`.
    pub fn substitute(&mut self, old: Value, new: Value) {
        self.substitutions.push((old, new));
    }

    /// Prices the code as if `inst` stood before `next`, and ran as often.
    pub fn insert_before(&mut self, next: InstId, inst: InstId) {
        if let Some(index) = self.steps.iter().position(|step| step.inst == next) {
            self.steps.insert(index, Step { inst, weight: self.steps[index].weight, odds: None, is_omitted: false });
        }
    }

    /// Prices the code as if `inst` were gone. Only what has side effects, such as a branch, needs this.
    pub fn omit(&mut self, inst: InstId) {
        self.edit(inst, |step| step.is_omitted = true);
    }

    /// Prices the code as if `inst` ran this often for each run of the region.
    pub fn set_weight(&mut self, inst: InstId, weight: f32) {
        self.edit(inst, |step| step.weight = weight);
    }

    /// Gives a branch other odds, or prices a select as a branch with a phi.
    pub fn set_odds(&mut self, inst: InstId, odds: Odds) {
        self.edit(inst, |step| step.odds = Some(odds));
    }

    /// `None` outside the region.
    pub fn weight(&self, inst: InstId) -> Option<f32> {
        self.steps.iter().find(|step| step.inst == inst).map(|step| step.weight)
    }

    pub fn insts(&self) -> impl Iterator<Item = InstId> {
        self.steps.iter().map(|step| step.inst)
    }

    /// The header, if the region is a loop's body.
    pub fn header(&self) -> Option<BlockId> {
        self.header
    }

    fn edit(&mut self, inst: InstId, change: impl FnMut(&mut Step)) {
        self.steps.iter_mut().filter(|step| step.inst == inst).for_each(change);
    }
}

/// The far end of a window in one direction.
fn reach(from: InstId, step: impl Fn(InstId) -> Option<InstId>) -> InstId {
    std::iter::successors(Some(from), |&inst| step(inst)).take(WINDOW_REACH + 1).last().unwrap_or(from)
}
