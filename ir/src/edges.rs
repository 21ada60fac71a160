//! Changes edges in bulk. Mending a phi for each edge would take the square of its size, so phis are mended once,
//! after all terminators have changed.

use cranelift_entity::SecondaryMap;

use crate::analysis::Cfg;
use crate::{BlockId, Builder, Function, InstId, Op, Value};

/// Between a change and [`Self::finish`], phis may name blocks that no longer branch to them, and lack new blocks.
#[derive(Default)]
pub struct EdgeEdits {
    /// For a new block, the old one whose edges it has taken a share of.
    origins: SecondaryMap<BlockId, Option<BlockId>>,
}

impl EdgeEdits {
    /// A block that may branch to the successors of `origin`, and passes the same values to their phis.
    pub fn add_block(&mut self, func: &mut Function, origin: BlockId) -> BlockId {
        let block = func.add_block();
        self.origins[block] = Some(self.origin(origin));
        block
    }

    /// Turns a branch or switch that has only one way to go into a jump, and says whether it did.
    pub fn fold_terminator(&mut self, func: &mut Function, block: BlockId) -> bool {
        let inst = func.terminator(block);
        let Some(target) = only_target(func, inst) else { return false };
        Builder::before(func, inst).jump(target);
        remove_terminator(func, inst);
        true
    }

    /// Removes the blocks that cannot be reached, and mends the phis of the others.
    pub fn finish(self, func: &mut Function) -> Cfg {
        let mut cfg = Cfg::new(func);
        let mut values = SecondaryMap::new();
        for &block in cfg.reverse_postorder() {
            self.mend_phis(func, block, cfg.predecessors(block), &mut values);
        }
        let unreachable: Vec<_> = func.blocks().filter(|&block| !cfg.is_reachable(block)).collect();
        unreachable.into_iter().for_each(|block| func.remove_block(block));
        if func.labels.iter().any(|&(_, block)| !cfg.is_reachable(block)) {
            move_stray_labels(func, &cfg);
            cfg = Cfg::new(func);
        }
        cfg
    }

    fn origin(&self, block: BlockId) -> BlockId {
        self.origins[block].unwrap_or(block)
    }

    fn mend_phis(
        &self,
        func: &mut Function,
        block: BlockId,
        predecessors: &[BlockId],
        values: &mut SecondaryMap<BlockId, Option<Value>>,
    ) {
        let Some(first) = func.phis(block).next() else { return };
        if func.targets(first).len() == predecessors.len() && predecessors.iter().all(|&from| self.origin(from) == from)
        {
            return;
        }
        for phi in func.phis(block).collect::<Vec<_>>() {
            func.incoming(phi).for_each(|(from, value)| values[from] = Some(value));
            let value = |from| values[self.origin(from)].expect("a phi has an operand for each predecessor");
            func.set_incoming(phi, predecessors.iter().map(|&from| (from, value(from))));
        }
    }
}

/// Removes a terminator, and gives its weights if it had any.
pub fn remove_terminator(func: &mut Function, inst: InstId) -> Option<Box<[u32]>> {
    func.remove_inst(inst);
    func.notes.branch_weights.remove(&inst)
}

/// Records weights of any size for a terminator's targets, in proportion.
pub fn set_weights(func: &mut Function, inst: InstId, weights: &[u64]) {
    let scale = weights.iter().max().map_or(0, |most| most >> u32::BITS) + 1;
    func.notes.branch_weights.insert(inst, weights.iter().map(|weight| (weight / scale) as u32).collect());
}

/// Where a branch or switch surely goes.
pub(crate) fn only_target(func: &Function, inst: InstId) -> Option<BlockId> {
    let (args, targets) = (func.args(inst), func.targets(inst));
    match func.op(inst) {
        Op::Branch | Op::Switch if crate::fold::is_undefined(func, args[0]) => Some(targets[0]),
        Op::Branch | Op::Switch if targets.iter().all(|&target| target == targets[0]) => Some(targets[0]),
        Op::Branch => Some(targets[usize::from(func.as_int(args[0])?.is_zero())]),
        Op::Switch => {
            func.as_int(args[0])?;
            Some(targets[(1..args.len()).find(|&case| args[case] == args[0]).unwrap_or(0)])
        }
        _ => None,
    }
}

/// Nothing jumps to the label of a removed block, but it still needs an address, and the entry cannot have a label.
fn move_stray_labels(func: &mut Function, cfg: &Cfg) {
    let home = cfg.reverse_postorder().get(1).copied().unwrap_or_else(|| {
        let (entry, exit) = (func.entry(), func.terminator(func.entry()));
        let (loc, tail) = (func.loc(exit), func.split_block(exit));
        Builder::at_end(func, entry, loc).jump(tail);
        tail
    });
    func.labels.iter_mut().filter(|(_, block)| !cfg.is_reachable(*block)).for_each(|(_, block)| *block = home);
}
