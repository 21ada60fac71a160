//! Passes values through frame slots of their own.
//!
//! `longjmp` restores registers as they were at `setjmp`, and spill slots not at all. So what lives across a
//! `returns_twice` call must be where no other value ever goes.

use cranelift_entity::{EntitySet, SecondaryMap};
use ir::analysis::{Cfg, Dominators};
use ir::{Access, Align, BlockId, Builder, FnAttrs, Function, InstId, Layout, Op, Use, Value};

pub(super) fn across_returns_twice(func: &mut Function, cfg: &Cfg) {
    let uses = uses_across_returns_twice(func, cfg);
    demote(func, &uses);
}

/// The uses that may follow a `returns_twice` call which their value's definition dominates, grouped by value.
pub(super) fn uses_across_returns_twice(func: &Function, cfg: &Cfg) -> Vec<Use> {
    if !func.calls.values().any(|site| site.attrs.contains(FnAttrs::RETURNS_TWICE)) {
        return Vec::new();
    }
    let calls = Calls::new(func, cfg);
    let mut uses = Vec::new();
    let mut collect = |value, block, calls_before| {
        if calls_before < calls.in_block[block] || calls.dominated_from.contains(block) {
            uses.extend(func.uses(value).filter(|&at| calls.may_come_between(func, block, calls_before, at)));
        }
    };
    func.params().for_each(|param| collect(param, func.entry(), 0));
    for inst in func.all_insts().filter(|&inst| !is_frame_slot(func, inst)) {
        let (home, own_calls) = (func.home_of_results(inst), u32::from(returns_twice(func, inst)));
        let calls_before = if home == func.block_of(inst) { calls.before[inst] + own_calls } else { 0 };
        func.results(inst).for_each(|result| collect(result, home, calls_before));
    }
    uses
}

/// Where a function's `returns_twice` calls are.
#[derive(Default)]
struct Calls {
    in_block: SecondaryMap<BlockId, u32>,
    /// How many come before an instruction in its block.
    before: SecondaryMap<InstId, u32>,
    /// The blocks that strictly dominate one.
    dominated_from: EntitySet<BlockId>,
    /// The blocks that may be entered after one.
    later: EntitySet<BlockId>,
}

impl Calls {
    fn new(func: &Function, cfg: &Cfg) -> Self {
        let mut calls = Self::default();
        for inst in func.all_insts() {
            let count = &mut calls.in_block[func.block_of(inst)];
            calls.before[inst] = *count;
            *count += u32::from(returns_twice(func, inst));
        }
        let mut pending: Vec<BlockId> = func.blocks().filter(|&block| calls.in_block[block] > 0).collect();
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
    fn may_come_between(&self, func: &Function, block: BlockId, calls_before: u32, at: Use) -> bool {
        let place = place_of(func, at);
        match func.block_of(place) {
            same if same == block => self.before[place] > calls_before,
            other => self.before[place] > 0 || self.later.contains(other),
        }
    }
}

fn returns_twice(func: &Function, inst: InstId) -> bool {
    func.call_attrs(inst).contains(FnAttrs::RETURNS_TWICE)
}

pub(super) fn is_frame_slot(func: &Function, inst: InstId) -> bool {
    matches!(func.op(inst), Op::Alloca { .. })
        && func.block_of(inst) == func.entry()
        && func.as_int(func.args(inst)[0]).is_some()
}

/// The instruction before which a use reads its value: for a phi, the end of the predecessor.
pub(super) fn place_of(func: &Function, at: Use) -> InstId {
    match func.use_site(at) {
        (phi, index) if func.op(phi) == Op::Phi => func.terminator(func.targets(phi)[index]),
        (user, _) => user,
    }
}

/// Makes each use load its value from a slot that is stored to at the definition. Uses of one value are adjacent.
pub(super) fn demote(func: &mut Function, uses: &[Use]) {
    let mut current: Option<(Value, Value)> = None;
    for &at in uses {
        let (user, index) = func.use_site(at);
        let value = func.args(user)[index];
        let align = Align::at_least(func.ty(value).store_size().min(8).into());
        // Volatile, so that nothing forwards the store to the loads.
        let access = Access { volatile: true, ..Access::aligned(align) };
        let slot = match current {
            Some((stored, slot)) if stored == value => slot,
            _ => store_in_slot(func, value, access),
        };
        current = Some((value, slot));
        let (ty, place) = (func.ty(value), place_of(func, at));
        let loaded = Builder::before(func, place).load(ty, slot, access);
        func.set_use(at, loaded);
    }
}

fn store_in_slot(func: &mut Function, value: Value, access: Access) -> Value {
    let size = u64::from(func.ty(value).store_size());
    let mut build = Builder::after_definition(func, value);
    let slot = build.stack_slot(Layout { size, align: access.align });
    build.store(value, slot, access);
    slot
}
