//! Before: stack objects whose lifetimes never overlap. After: one object. Inlining would else add up all frames.

use std::cmp::Reverse;

use cranelift_entity::SecondaryMap;

use super::Subject;
use crate::analysis::Cfg;
use crate::{BlockId, FnAttrs, Function, InstId, Intrinsic, Op, Type};

/// A bit for each of the largest slots.
type Set = u128;
/// Lifetimes that have not settled after this many walks over the blocks are given up.
const MAX_WALKS: usize = 8;

const START: Op = Op::Intrinsic(Intrinsic::LifetimeStart);
const END: Op = Op::Intrinsic(Intrinsic::LifetimeEnd);

pub(super) fn run(subject: &mut Subject) {
    let func = &*subject.func;
    let is_marked = |&inst: &InstId| {
        func.slot_size(inst).is_some()
            && func.ty(func.result(inst)) == Type::PTR
            && func.users(func.result(inst)).any(|user| func.op(user) == START)
    };
    let mut slots: Vec<InstId> = func.insts(func.entry()).filter(is_marked).collect();
    // `longjmp` comes back along an edge that the graph lacks.
    if slots.len() < 2 || func.has_call_with(FnAttrs::RETURNS_TWICE) {
        return;
    }
    slots.sort_by_key(|&slot| Reverse(func.slot_size(slot)));
    slots.truncate(Set::BITS as usize);
    let (func, cfg) = subject.with_cfg();
    let Some(overlaps) = overlaps(func, cfg, &slots) else { return };

    let mut groups: Vec<(InstId, Set)> = Vec::new();
    for (index, &slot) in slots.iter().enumerate() {
        match groups.iter_mut().find(|(_, members)| overlaps[index] & members == 0) {
            Some((largest, members)) => {
                *members |= 1 << index;
                merge(func, slot, *largest);
            }
            None => groups.push((slot, 1 << index)),
        }
    }
}

/// For each slot, those that may be alive together with it.
fn overlaps(func: &Function, cfg: &Cfg, slots: &[InstId]) -> Option<Vec<Set>> {
    let mut markers = SecondaryMap::<BlockId, Vec<(Op, usize)>>::new();
    for inst in func.all_insts().filter(|&inst| matches!(func.op(inst), START | END)) {
        let index = slots.iter().position(|&slot| func.result(slot) == func.args(inst)[0]);
        markers[func.block_of(inst)].extend(index.map(|index| (func.op(inst), index)));
    }

    let (mut at_end, mut at_start_of) = (SecondaryMap::<BlockId, Set>::new(), vec![0; slots.len()]);
    (0..MAX_WALKS).find(|_| {
        let mut is_settled = true;
        for &block in cfg.reverse_postorder() {
            let mut alive = cfg.predecessors(block).iter().fold(0, |alive, &from| alive | at_end[from]);
            for &(op, index) in &markers[block] {
                at_start_of[index] |= if op == START { alive } else { 0 };
                alive = alive & !(1 << index) | Set::from(op == START) << index;
            }
            is_settled &= std::mem::replace(&mut at_end[block], alive) == alive;
        }
        is_settled
    })?;
    let started_within = |index: usize| at_start_of.iter().rfold(0, |set, alive| set << 1 | alive >> index & 1);
    Some((0..slots.len()).map(|index| at_start_of[index] | started_within(index)).collect())
}

/// The markers go, since the end of an object that was never started would now end another.
fn merge(func: &mut Function, slot: InstId, largest: InstId) {
    let (Op::Alloca { size, align }, Op::Alloca { align: other, .. }) = (func.op(largest), func.op(slot)) else {
        return;
    };
    func.set_op(largest, Op::Alloca { size, align: align.max(other) });
    super::inline::move_to_top(func, &[largest]);
    let address = func.result(largest);
    func.replace_inst(slot, &[address]);
    let markers: Vec<_> = func.users(address).filter(|&user| matches!(func.op(user), START | END)).collect();
    markers.into_iter().for_each(|marker| func.remove_inst(marker));
}
