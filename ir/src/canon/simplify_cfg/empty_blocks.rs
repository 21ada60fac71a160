//! Leads the edges into a block that has only phis and a jump to where it jumps.

use cranelift_entity::EntitySet;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::analysis::Cfg;
use crate::edges::EdgeEdits;
use crate::{BlockId, Function, InstId, Op, ValueList};

/// The most operands that bypassing one block adds to phis.
const MAX_NEW_OPERANDS: usize = 512;

struct Bypass<'a> {
    cfg: &'a Cfg,
    /// The blocks whose predecessors are no longer those of the graph.
    settled: EntitySet<BlockId>,
    /// For an edge, where it is to lead instead.
    detours: FxHashMap<(BlockId, BlockId), BlockId>,
}

pub(super) fn bypass(func: &mut Function, cfg: &Cfg) -> bool {
    let mut pass = Bypass { cfg, settled: EntitySet::new(), detours: FxHashMap::default() };
    for &target in cfg.reverse_postorder().iter().rev() {
        let has_work = cfg.predecessors(target).iter().any(|&from| pass.is_empty(func, from));
        if has_work && pass.settled.insert(target) {
            pass.gather_into(func, target);
        }
    }
    if pass.detours.is_empty() {
        return false;
    }
    for &block in cfg.reverse_postorder() {
        let terminator = func.terminator(block);
        for target in func.targets_mut(terminator) {
            *target = *pass.detours.get(&(block, *target)).unwrap_or(target);
        }
    }
    EdgeEdits::default().finish(func);
    true
}

impl Bypass<'_> {
    /// Its phis must serve only those of its successor.
    fn is_empty(&self, func: &Function, block: BlockId) -> bool {
        let jump = func.terminator(block);
        let is_passed_on = |at| {
            let (user, index) = func.use_site(at);
            func.op(user) == Op::Phi && func.targets(user)[index] == block
        };
        func.op(jump) == Op::Jump
            && !self.settled.contains(block)
            && block != func.entry()
            && func.prev_inst(jump).is_none_or(|last| func.op(last) == Op::Phi)
            && func.phis(block).all(|phi| func.uses(func.result(phi)).all(is_passed_on))
    }

    /// Bypasses the empty blocks that lead to `target`, and those that lead to them.
    fn gather_into(&mut self, func: &mut Function, target: BlockId) {
        let (cfg, phis) = (self.cfg, func.phis(target).collect::<Vec<InstId>>());
        let mut rows: IndexMap<BlockId, ValueList, FxBuildHasher> =
            cfg.predecessors(target).iter().map(|&from| (from, ValueList::new())).collect();
        phis.iter().flat_map(|&phi| func.incoming(phi)).for_each(|(from, value)| rows[&from].push(value));

        let heads_loop = cfg.closes_cycle(target);
        let mut next = 0;
        while let Some((&empty, row)) = rows.get_index(next) {
            next += 1;
            // A loop keeps its one way in and its one way back, and the moves for a phi keep their one place.
            let entries = cfg.predecessors(empty);
            let may_spread = !heads_loop && (phis.is_empty() || func.phis(empty).next().is_some());
            let pays = (entries.len() == 1 || may_spread) && entries.len() * phis.len() <= MAX_NEW_OPERANDS;
            if !pays || !self.is_empty(func, empty) {
                continue;
            }
            self.settled.insert(empty);
            let row = row.clone();
            for &from in entries.iter().filter(|&&from| is_plain(func, from)) {
                let passed: ValueList = row.iter().map(|&value| func.on_edge(value, from, empty)).collect();
                if *rows.entry(from).or_insert_with(|| passed.clone()) == passed {
                    self.detours.insert((from, empty), target);
                }
            }
        }
        for (index, &phi) in phis.iter().enumerate() {
            func.set_incoming(phi, rows.iter().map(|(&from, row)| (from, row[index])));
        }
    }
}

fn is_plain(func: &Function, block: BlockId) -> bool {
    matches!(func.op(func.terminator(block)), Op::Jump | Op::Branch | Op::Switch)
}
