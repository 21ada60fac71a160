//! The ways into each block, kept true while blocks are merged.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::analysis::Cfg;
use crate::{BlockId, Function, Op, Position, side_table};

/// Mending a phi takes time in its size, so the phis of a block with more predecessors are left alone.
const MAX_PREDECESSORS: u32 = 512;

pub(super) struct Entries(SecondaryMap<BlockId, Entry>);

#[derive(Clone, Default)]
struct Entry {
    /// Distinct predecessors. A label counts as one, so that its block stays.
    count: u32,
    sole: Option<BlockId>,
}

impl Entries {
    pub fn new(func: &Function, cfg: &Cfg) -> Self {
        let mut entries = side_table::<BlockId, Entry>(func.block_bound());
        for &block in cfg.reverse_postorder() {
            let from = cfg.predecessors(block);
            entries[block] = Entry { count: from.len() as u32, sole: (from.len() == 1).then(|| from[0]) };
        }
        for &(_, block) in &func.labels {
            entries[block] = Entry { count: entries[block].count + 1, sole: None };
        }
        Self(entries)
    }

    pub fn sole_predecessor(&self, block: BlockId) -> Option<BlockId> {
        self.0[block].sole
    }

    pub fn is_crowded(&self, func: &Function, block: BlockId) -> bool {
        self.0[block].count > MAX_PREDECESSORS && func.phis(block).next().is_some()
    }

    /// Records that two of the block's predecessors have become one, `merged`.
    pub fn merge_predecessors(&mut self, block: BlockId, merged: BlockId) {
        let count = self.0[block].count - 1;
        self.0[block] = Entry { count, sole: (count == 1).then_some(merged) };
    }

    /// If `head` jumps to a block that nothing else leads to, moves that block's code to it. Says whether it did.
    pub fn append_successor(&mut self, func: &mut Function, head: BlockId) -> bool {
        let jump = func.terminator(head);
        let (Op::Jump, &[tail]) = (func.op(jump), func.targets(jump)) else { return false };
        if self.0[tail].sole.is_none() || func.successors(tail).iter().any(|&next| self.is_crowded(func, next)) {
            return false;
        }

        func.remove_inst(jump);
        while let Some(inst) = func.first_inst(tail) {
            if let (Op::Phi, &[value]) = (func.op(inst), func.args(inst)) {
                func.pass_name(func.result(inst), value);
                func.replace_inst(inst, &[value]);
            } else {
                func.move_inst(inst, Position::End(head));
            }
        }
        func.remove_block(tail);
        for next in SmallVec::<[BlockId; 2]>::from_slice(func.successors(head)) {
            func.replace_predecessor(next, tail, &[head]);
            self.0[next].sole = self.0[next].sole.and(Some(head));
        }
        true
    }
}
