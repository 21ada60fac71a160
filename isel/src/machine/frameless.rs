//! Shrink-wrapping: finds the blocks that can run before the prologue, so that an early return needs no frame.
//!
//! The allocator asks first, and spares the preserved registers in those blocks. What it made of them then decides.

use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;

use super::{Arg, Base, Block, FrameNeeds, Framing, Inst, Kind, Label, MachineFunction, RegSet};

/// A function gets at most this many copies of its prologue.
const MAX_PROLOGUES: usize = 2;
/// At most this share of the calls may still reach a prologue.
const MAX_FRAMED_SHARE: f32 = 0.9;
/// A returning block of up to this many instructions is copied for the paths without a frame.
const MAX_RETURN_COPY: usize = 4;
/// A prologue that probes the stack needs a register, and only at the entry is one sure to be free.
const MAX_FRAME_BYTES: u64 = 2048;

/// The blocks that need no frame, if there is a gain. `scratch` are the registers that may be used without one.
pub(super) fn find<E>(machine: &MachineFunction<E>, scratch: RegSet) -> Option<EntitySet<Label>> {
    let blocks = &machine.blocks;
    let needs_frame = |block: &Block<E>| block.insts.iter().any(|inst| needs_frame(inst, scratch));
    if !is_small(&machine.frame) || !machine.labels.is_empty() || needs_frame(&blocks[machine.entry()]) {
        return None;
    }
    let is_copied = |block: &Block<E>| is_short_return(block) && !needs_frame(block);

    let mut frameless = EntitySet::new();
    let mut pending = vec![machine.entry()];
    while let Some(label) = pending.pop() {
        if !frameless.contains(label) && !needs_frame(&blocks[label]) {
            frameless.insert(label);
            pending.extend(&blocks[label].successors);
        }
    }
    if !frameless.iter().any(|label| blocks[label].terminator().form.kind == Kind::Exit) {
        return None;
    }
    spread_frame(machine, &mut frameless, is_copied);

    let entries = prologues(machine, &frameless);
    let share: f32 = entries.iter().map(|&label| blocks[label].frequency).sum();
    let pays = (1..=MAX_PROLOGUES).contains(&entries.len()) && share <= MAX_FRAMED_SHARE;
    pays.then_some(frameless)
}

/// Says of each block of an allocated function whether it has the frame.
pub(super) fn apply<E>(machine: &mut MachineFunction<E>, scratch: RegSet) {
    let Some(frameless) = find(machine, scratch) else { return };
    prologues(machine, &frameless).into_iter().for_each(|label| machine.blocks[label].framing = Framing::Builds);
    for label in frameless.iter() {
        machine.blocks[label].framing = Framing::Without;
        if let [next] = machine.blocks[label].successors[..]
            && !frameless.contains(next)
            && machine.blocks[next].framing != Framing::Builds
        {
            machine.inline_successor(label);
        }
    }
}

fn is_small(frame: &FrameNeeds) -> bool {
    !frame.is_dynamic && frame.bytes() <= MAX_FRAME_BYTES
}

fn needs_frame<E>(inst: &Inst<E>, scratch: RegSet) -> bool {
    let is_framed = |arg: &Arg| matches!(arg, Arg::Mem(address) if matches!(address.base, Base::Frame(_)));
    inst.form.kind == Kind::Call
        || inst.args.iter().any(is_framed)
        || !inst.physical_inputs().union(inst.physical_results()).without(scratch).is_empty()
}

fn is_short_return<E>(block: &Block<E>) -> bool {
    block.terminator().form.kind == Kind::Exit && block.insts.len() <= MAX_RETURN_COPY
}

/// Takes blocks out of `frameless` until the frame is never left, and is built in blocks that no framed one leads to.
fn spread_frame<E>(
    machine: &MachineFunction<E>,
    frameless: &mut EntitySet<Label>,
    is_copied: impl Fn(&Block<E>) -> bool,
) {
    let blocks = &machine.blocks;
    let mut predecessors = SecondaryMap::<Label, SmallVec<[Label; 2]>>::new();
    frameless.iter().for_each(|from| blocks[from].successors.iter().for_each(|&to| predecessors[to].push(from)));
    let mut joined = EntitySet::new();
    let mut pending: Vec<_> = blocks.keys().filter(|&label| !frameless.contains(label)).collect();
    while let Some(label) = pending.pop() {
        let mut framed = SmallVec::<[Label; 4]>::new();
        for &next in blocks[label].successors.iter().filter(|&&next| joined.insert(next)) {
            framed.push(next);
            framed.extend(predecessors[next].iter().copied().filter(|_| !is_copied(&blocks[next])));
        }
        // A prologue overwrites the flags. And one does for a block whose every successor would need it.
        let builds = |next: &Label| !frameless.contains(*next) && !is_copied(&blocks[*next]);
        let must_build =
            |&&from: &&Label| !blocks[label].live_flags.is_empty() || blocks[from].successors.iter().all(builds);
        framed.extend(predecessors[label].iter().filter(must_build).copied());
        for label in framed {
            if frameless.contains(label) {
                frameless.remove(label);
                pending.push(label);
            }
        }
    }
}

/// The framed blocks that only frameless ones lead to.
fn prologues<E>(machine: &MachineFunction<E>, frameless: &EntitySet<Label>) -> Vec<Label> {
    let mut entries = EntitySet::new();
    entries.extend(frameless.iter().flat_map(|label| machine.blocks[label].successors.iter().copied()));
    for (_, block) in machine.blocks.iter().filter(|&(label, _)| !frameless.contains(label)) {
        block.successors.iter().for_each(|&next| _ = entries.remove(next));
    }
    entries.iter().filter(|&label| !frameless.contains(label)).collect()
}
