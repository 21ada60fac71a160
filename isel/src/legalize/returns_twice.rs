//! Keeps values for the second return of a call such as `setjmp`.
//!
//! `longjmp` restores registers as they were at `setjmp`, and spill slots not at all. So what lives across a
//! `returns_twice` call must be where no other value ever goes.

use cranelift_entity::{EntitySet, SecondaryMap};
use ir::analysis::{Cfg, Dominators};
use ir::{BlockId, Builder, FnAttrs, Function, InstId, Use};
use rustc_hash::FxHashSet;

use super::demote::{Slot, demote, is_frame_slot, place_of};

/// Says whether there were any.
pub(super) fn demote_live_values(func: &mut Function, cfg: &Cfg) -> bool {
    let uses = uses_across(func, cfg);
    demote(func, &uses);
    !uses.is_empty()
}

/// The uses that may follow a `returns_twice` call which their value's definition dominates, grouped by value.
pub(super) fn uses_across(func: &Function, cfg: &Cfg) -> Vec<Use> {
    if !func.has_call_with(FnAttrs::RETURNS_TWICE) {
        return Vec::new();
    }
    let calls = Calls::new(func, cfg);
    let mut uses = Vec::new();
    let mut collect = |value, block, calls_before| {
        if calls_before < calls.in_block[block].len() || calls.dominated_from.contains(block) {
            uses.extend(func.uses(value).filter(|&at| calls.may_come_between(func, block, calls_before, at)));
        }
    };
    func.params().for_each(|param| collect(param, func.entry(), 0));
    for inst in func.all_insts().filter(|&inst| !is_frame_slot(func, inst)) {
        let (home, own_calls) = (func.home_of_results(inst), usize::from(returns_twice(func, inst)));
        let calls_before = if home == func.block_of(inst) { calls.before[inst] + own_calls } else { 0 };
        func.results(inst).for_each(|result| collect(result, home, calls_before));
    }
    uses
}

/// A definition that runs again may overwrite its slot between the two returns of a call. So each call through which
/// such a slot is live saves the contents, and puts them back when it returns.
pub(super) fn preserve(func: &mut Function, slots: &[Slot]) {
    if slots.is_empty() || !func.has_call_with(FnAttrs::RETURNS_TWICE) {
        return;
    }
    let cfg = Cfg::new(func);
    let calls = Calls::new(func, &cfg);
    for slot in slots {
        let home = func.block_of(slot.store);
        if !calls.may_precede(func, slot.store) {
            continue;
        }
        let mut pending: Vec<_> = func.users(slot.address).map(|user| func.block_of(user)).collect();
        let mut reached = FxHashSet::default();
        while let Some(block) = pending.pop() {
            if reached.insert(block) {
                calls.in_block[block].iter().for_each(|&call| preserve_across(func, slot, call));
                pending.extend(cfg.predecessors(block).iter().filter(|_| block != home));
            }
        }
    }
}

fn preserve_across(func: &mut Function, slot: &Slot, call: InstId) {
    let mut before = Builder::before(func, call);
    let contents = slot.load(&mut before);
    let saved = Slot::holding(&mut before, contents);
    let mut after = Builder::after(func, call);
    let contents = saved.load(&mut after);
    slot.overwrite(&mut after, contents);
}

/// Where a function's `returns_twice` calls are.
#[derive(Default)]
struct Calls {
    in_block: SecondaryMap<BlockId, Vec<InstId>>,
    /// How many come before an instruction in its block.
    before: SecondaryMap<InstId, usize>,
    /// The blocks that strictly dominate one.
    dominated_from: EntitySet<BlockId>,
    /// The blocks that may be entered after one.
    later: EntitySet<BlockId>,
}

impl Calls {
    fn new(func: &Function, cfg: &Cfg) -> Self {
        let mut calls = Self::default();
        for inst in func.all_insts() {
            let earlier = &mut calls.in_block[func.block_of(inst)];
            calls.before[inst] = earlier.len();
            earlier.extend(returns_twice(func, inst).then_some(inst));
        }
        let mut pending: Vec<BlockId> = func.blocks().filter(|&block| !calls.in_block[block].is_empty()).collect();
        let dominators = Dominators::new(cfg);
        for mut block in pending.iter().copied() {
            while let Some(above) = dominators.immediate(block).filter(|&above| calls.dominated_from.insert(above)) {
                block = above;
            }
        }
        while let Some(block) = pending.pop() {
            pending.extend(cfg.successors(block).iter().filter(|&&next| calls.later.insert(next)));
        }
        calls
    }

    /// Whether a call may run between a use and a definition that follows `calls_before` calls in `block`.
    fn may_come_between(&self, func: &Function, block: BlockId, calls_before: usize, at: Use) -> bool {
        let place = place_of(func, at);
        match func.block_of(place) {
            same if same == block => self.before[place] > calls_before,
            _ => self.may_precede(func, place),
        }
    }

    fn may_precede(&self, func: &Function, inst: InstId) -> bool {
        self.before[inst] > 0 || self.later.contains(func.block_of(inst))
    }
}

fn returns_twice(func: &Function, inst: InstId) -> bool {
    func.call_attrs(inst).contains(FnAttrs::RETURNS_TWICE)
}
