//! What `narrow` and `widen` share: a tree changes its width if that is cheaper and the registers suffice.

use cranelift_entity::EntitySet;
use ir::canon::width::Tree;
use ir::{BlockId, InstId};
use smallvec::SmallVec;

use super::Combiner;
use super::draft::Draft;
use super::pressure::Pressure;

/// How many operands and uses the members of one tree may have.
pub(super) const VISIT_BUDGET: usize = 128;

#[derive(Default)]
pub(super) struct Resizer {
    /// The members of the trees that were priced. Starting from another of them would find the same tree.
    tried: EntitySet<InstId>,
    /// Computed for the first gain that needs more registers.
    pressure: Option<Pressure>,
}

impl Resizer {
    pub fn has_tried(&self, inst: InstId) -> bool {
        self.tried.contains(inst)
    }

    /// The decision is reported at `subject`.
    pub fn resize_if_cheaper(&mut self, cx: &mut Combiner, subject: InstId, tree: &Tree) {
        tree.members().iter().for_each(|&member| _ = self.tried.insert(member));
        let mut blocks: SmallVec<[BlockId; 8]> =
            tree.members().iter().map(|&member| cx.func.block_of(member)).collect();
        blocks.sort_unstable();
        blocks.dedup();

        let (bound, mut draft) = (cx.func.inst_bound(), Draft::new(cx.func, subject));
        let rebuilt = tree.rebuild(cx.func);
        rebuilt.replacements.iter().for_each(|&(old, new)| draft.replace(old, new));
        let is_taken = draft.prices(cx).is_some_and(|prices| {
            let would_spill = prices.after < prices.before && !self.reserve(cx, bound, &blocks, rebuilt.doubled);
            cx.decide_unless(subject, prices, would_spill.then_some("it would spill"))
        });
        if is_taken { draft.commit(cx.func) } else { draft.discard(cx.func) }
    }

    /// Takes `count` more registers in each of the blocks, if they all have as many to spare.
    fn reserve(&mut self, cx: &Combiner, bound: usize, blocks: &[BlockId], count: u32) -> bool {
        if count == 0 {
            return true;
        }
        let target = cx.context.target;
        let pressure = self.pressure.get_or_insert_with(|| Pressure::new(cx.func, cx.flow(), target.word(), bound));
        let has_room = blocks.iter().all(|&block| pressure.of(block) + count <= target.integer_registers());
        if has_room {
            blocks.iter().for_each(|&block| pressure.raise(block, count));
        }
        has_room
    }
}
