//! Clears the way between the links of a carry chain, since most arithmetic overwrites the flag.
//!
//! What does not depend on the chain moves above it, and what the chain does not depend on moves below it. Accesses to
//! memory keep their order.

use cranelift_entity::EntitySet;
use ir::{BlockId, CastOp, Function, InstId, Op, Position};

use super::{MAX_SPAN, flag_of, is_step};

pub(super) fn gather_chains(func: &mut Function, block: BlockId) {
    let mut links = EntitySet::new();
    for head in func.insts(block).filter(|&inst| is_step(func.op(inst))).collect::<Vec<_>>() {
        if !links.contains(head) {
            let span = span_of(func, head, &mut links);
            if span.iter().any(|slot| slot.is_in_the_way(func)) {
                gather(func, span);
            }
        }
    }
}

struct Slot {
    inst: InstId,
    is_link: bool,
    /// It has to stay after the head of the chain.
    follows_head: bool,
    /// It has to stay before the last link.
    precedes_end: bool,
}

impl Slot {
    /// Addresses are computed by instructions that spare the flags, and constants are made likewise.
    fn is_in_the_way(&self, func: &Function) -> bool {
        let is_harmless = matches!(
            func.op(self.inst),
            Op::Load(_) | Op::Store(_) | Op::PtrAdd { .. } | Op::Cast(CastOp::Trunc | CastOp::ZExt)
        );
        !self.is_link && !is_harmless
    }
}

/// The instructions from `head` to the last link of its chain.
fn span_of(func: &Function, head: InstId, links: &mut EntitySet<InstId>) -> Vec<Slot> {
    let slot = |inst, is_link| Slot { inst, is_link, follows_head: is_link, precedes_end: is_link };
    let (mut span, mut length) = (vec![slot(head, true)], 1);
    let mut flag = flag_of(func, head);
    for inst in std::iter::successors(func.next_inst(head), |&inst| func.next_inst(inst)).take(MAX_SPAN) {
        if func.use_count(flag) == 0 {
            break;
        }
        let is_link = match func.op(inst) {
            Op::AddCarry | Op::SubBorrow => func.args(inst)[2] == flag,
            Op::Select | Op::Branch => func.args(inst)[0] == flag,
            _ => false,
        };
        span.push(slot(inst, is_link));
        if is_link {
            links.insert(inst);
            length = span.len();
            flag = if is_step(func.op(inst)) { flag_of(func, inst) } else { flag };
        }
    }
    span.truncate(length);
    span
}

fn gather(func: &mut Function, mut span: Vec<Slot>) {
    find_dependences(func, &mut span);
    let (head, end) = (span[0].inst, span[span.len() - 1].inst);
    let last_above = span.iter().rposition(|slot| !slot.follows_head && slot.is_in_the_way(func)).unwrap_or(0);
    for slot in span[..=last_above].iter().filter(|slot| !slot.follows_head) {
        func.move_inst(slot.inst, Position::Before(head));
    }

    let Some(after) = func.next_inst(end) else { return };
    let stays_inside = |index: usize, slot: &Slot| slot.follows_head || index > last_above;
    let inside = span.iter().enumerate().filter(|&(index, slot)| stays_inside(index, slot) && !slot.precedes_end);
    for (_, slot) in inside.skip_while(|(_, slot)| !slot.is_in_the_way(func)).collect::<Vec<_>>() {
        func.move_inst(slot.inst, Position::Before(after));
    }
}

fn find_dependences(func: &Function, span: &mut [Slot]) {
    let (mut marked, mut memory) = (rustc_hash::FxHashSet::default(), Memory::Untouched);
    for slot in span.iter_mut() {
        let uses_marked =
            func.args(slot.inst).iter().any(|&arg| func.def_inst(arg).is_some_and(|def| marked.contains(&def)));
        slot.follows_head |= uses_marked || memory.conflicts_with(Memory::of(func, slot.inst));
        if slot.follows_head {
            marked.insert(slot.inst);
            memory = memory.max(Memory::of(func, slot.inst));
        }
    }

    marked.clear();
    memory = Memory::Untouched;
    for slot in span.iter_mut().rev() {
        slot.precedes_end |= marked.contains(&slot.inst) || memory.conflicts_with(Memory::of(func, slot.inst));
        if slot.precedes_end {
            marked.extend(func.args(slot.inst).iter().filter_map(|&arg| func.def_inst(arg)));
            memory = memory.max(Memory::of(func, slot.inst));
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Memory {
    Untouched,
    Read,
    Written,
}

impl Memory {
    /// A division may trap, so like a load it stays behind a call that may not return.
    fn of(func: &Function, inst: InstId) -> Self {
        match func.op(inst) {
            op if op.has_side_effects() || matches!(op, Op::Alloca { .. }) => Self::Written,
            Op::Load(_) => Self::Read,
            Op::Binary(op) if op.is_division() => Self::Read,
            _ => Self::Untouched,
        }
    }

    fn conflicts_with(self, other: Self) -> bool {
        self.min(other) > Self::Untouched && self.max(other) == Self::Written
    }
}
