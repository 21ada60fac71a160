//! Keeps the time of register allocation linear in a function that has many values alive through many blocks.
//!
//! An allocator does some work for each value in each block that it is live into. Where that would be too much, the
//! values that reach far go through memory, as most of them would have to anyway.

use cranelift_entity::SecondaryMap;
use ir::analysis::Cfg;
use ir::{BlockId, Function, Use, Value, side_table};

use super::demote::{demote, is_frame_slot, place_of};

/// The values that are live into blocks may number this many in all.
const MAX_LIVE_INS: usize = 1 << 19;
/// A value that is live into more blocks than this is far.
const NEAR: usize = 16;

pub(super) fn bound_liveness(func: &mut Function, cfg: &Cfg) {
    if func.block_bound() * func.inst_bound() > MAX_LIVE_INS {
        let uses = uses_to_demote(func, cfg);
        demote(func, &uses);
    }
}

/// If too much is live, the uses of far values outside their own blocks.
fn uses_to_demote(func: &Function, cfg: &Cfg) -> Vec<Use> {
    let uses_afar = |value, home| func.uses(value).filter(move |&at| func.block_of(place_of(func, at)) != home);
    let results = func.all_insts().filter(|&inst| !is_frame_slot(func, inst));
    let results = results.flat_map(|inst| func.results(inst).map(move |value| (value, inst)));
    let params = func.params().map(|param| (param, func.entry()));

    let mut walk = Walk { cfg, reached: side_table(func.block_bound()), pending: Vec::new() };
    let (mut far, mut allowance) = (Vec::new(), MAX_LIVE_INS + NEAR * func.inst_bound());
    for (value, home) in params.chain(results.map(|(value, inst)| (value, func.home_of_results(inst)))) {
        let users = uses_afar(value, home).map(|at| func.block_of(place_of(func, at)));
        let blocks = walk.count_live_ins(value, home, users, allowance.max(NEAR));
        allowance = allowance.saturating_sub(blocks);
        far.extend((blocks > NEAR).then_some((value, home)));
    }
    if allowance > 0 {
        return Vec::new();
    }
    far.into_iter().flat_map(|(value, home)| uses_afar(value, home)).collect()
}

/// Follows the paths from a value's uses back to its definition.
struct Walk<'a> {
    cfg: &'a Cfg,
    /// The latest value to be found live in each block.
    reached: SecondaryMap<BlockId, Option<Value>>,
    pending: Vec<BlockId>,
}

impl Walk<'_> {
    /// Stops counting once it is past `limit`.
    fn count_live_ins(
        &mut self,
        value: Value,
        home: BlockId,
        users: impl Iterator<Item = BlockId>,
        limit: usize,
    ) -> usize {
        self.reached[home] = Some(value);
        self.pending.clear();
        self.pending.extend(users);
        let mut count = 0;
        while let Some(block) = self.pending.pop().filter(|_| count <= limit) {
            if self.reached[block].replace(value) != Some(value) {
                count += 1;
                self.pending.extend(self.cfg.predecessors(block).iter().take(limit + 2));
            }
        }
        count
    }
}
