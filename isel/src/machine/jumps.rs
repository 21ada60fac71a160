//! Saves jumps and blocks once registers are allocated.

use cranelift_entity::SecondaryMap;
use ir::side_table;
use rustc_hash::FxHashMap;

use super::{Block, Data, FlagSet, Framing, Inst, Kind, Label, MachineFunction, RegSet};
use crate::Target;

/// An edge's moves go before its branch if there are at most this many, and it is taken at least this often for each.
const MAX_HOISTED: usize = 3;
const SHARE_PER_MOVE: f32 = 0.2;
/// Blocks of up to this many instructions are compared, to keep one of those that are equal.
const MAX_MERGED: usize = 24;
/// An indirect jump's block of up to this many instructions is copied into its predecessors, so that each copy is
/// predicted on its own.
const MAX_DISPATCH_COPY: usize = 20;

/// Moves the few instructions of a block on an edge before the branch, if the other way has no use for their registers.
pub(super) fn hoist_moves<T: Target>(machine: &mut MachineFunction<T::Encoding>) {
    let mut live_in = None;
    for label in machine.blocks.keys() {
        let (Kind::Branch, &[then, otherwise]) =
            (machine.blocks[label].terminator().form.kind, &machine.blocks[label].successors[..])
        else {
            continue;
        };
        for (edge, other) in [(then, otherwise), (otherwise, then)] {
            let (block, moves) = (&machine.blocks[label], &machine.blocks[edge]);
            let count = moves.insts.len() - 1;
            let is_cheap = |inst: &Inst<_>| inst.is_copy_or_constant::<T>();
            if moves.terminator().form.kind != Kind::Jump
                || !(1..=MAX_HOISTED).contains(&count)
                || moves.framing != block.framing.afterwards()
                || moves.frequency < block.frequency * SHARE_PER_MOVE * count as f32
                || !moves.insts[..count].iter().all(is_cheap)
            {
                continue;
            }
            let live = live_in.get_or_insert_with(|| live_registers(machine));
            if let Some(position) = position_for::<T>(block, &moves.insts[..count], live[other]) {
                live[edge] = live[moves.successors[0]];
                let hoisted: Vec<_> = machine.blocks[edge].insts.drain(..count).collect();
                machine.blocks[label].insts.splice(position..position, hoisted);
            }
        }
    }
}

/// Where `moves` can go in a block that ends in a branch: before its compare, which the processor fuses with the branch.
fn position_for<T: Target>(block: &Block<T::Encoding>, moves: &[Inst<T::Encoding>], kept: RegSet) -> Option<usize> {
    let branch = block.insts.len() - 1;
    let sets_flags = |inst: &Inst<_>| !inst.form.writes.is_empty() && inst.form.kind != Kind::Call;
    let position = branch - usize::from(block.insts[..branch].last().is_some_and(sets_flags));
    let passed = &block.insts[position..];
    let all =
        |insts: &[Inst<_>], regs: fn(&Inst<_>) -> RegSet| insts.iter().map(regs).fold(RegSet::EMPTY, RegSet::union);
    let (reads, writes) = (all(passed, Inst::physical_inputs), all(passed, Inst::overwritten));
    let flags_are_dead = passed[0].form.writes == FlagSet::ALL && passed[0].flags_read::<T>().is_empty();
    (all(moves, Inst::physical_results).intersection(kept.union(reads).union(writes)).is_empty()
        && all(moves, Inst::physical_inputs).intersection(writes).is_empty()
        && (flags_are_dead || moves.iter().all(|inst| inst.form.writes.is_empty())))
    .then_some(position)
}

/// The registers that are live into each block.
fn live_registers<E>(machine: &MachineFunction<E>) -> SecondaryMap<Label, RegSet> {
    let (mut live, mut written) =
        (side_table::<Label, RegSet>(machine.blocks.len()), side_table::<Label, RegSet>(machine.blocks.len()));
    for (label, block) in &machine.blocks {
        for inst in &block.insts {
            live[label] = live[label].union(inst.physical_inputs().without(written[label]));
            written[label] = written[label].union(inst.overwritten());
        }
    }
    loop {
        let mut has_grown = false;
        for (label, block) in machine.blocks.iter().rev() {
            let after = block.successors.iter().fold(RegSet::EMPTY, |regs, &next| regs.union(live[next]));
            let before = live[label].union(after.without(written[label]));
            has_grown |= std::mem::replace(&mut live[label], before) != before;
        }
        if !has_grown {
            return live;
        }
    }
}

/// Redirects whatever leads to a block that only jumps, or that `merges` with an equal one. Gives the new destinations.
pub(super) fn skip_blocks<E>(machine: &mut MachineFunction<E>, merges: bool) -> SecondaryMap<Label, Option<Label>> {
    let mut destinations = side_table::<Label, Option<Label>>(machine.blocks.len());
    let mut seen = FxHashMap::default();
    for (label, block) in machine.blocks.iter().skip(1).rev().filter(|(_, block)| block.framing != Framing::Builds) {
        // An earlier block is not decided yet and is taken as it is, so an endless loop keeps a jump.
        let next = block.successors.first().map(|&next| destinations[next].unwrap_or(next));
        let (kind, length) = (block.terminator().form.kind, block.insts.len());
        destinations[label] = match kind {
            Kind::Jump if length == 1 => next,
            Kind::Jump | Kind::Exit | Kind::Halt if merges && length <= MAX_MERGED => {
                let insts = &block.insts[..length - usize::from(kind == Kind::Jump)];
                Some(*seen.entry((next, block.framing, block.is_cold, insts)).or_insert(label))
                    .filter(|&twin| twin != label)
            }
            _ => None,
        };
    }
    let redirect = |label: &mut Label| *label = destinations[*label].unwrap_or(*label);
    machine.blocks.values_mut().flat_map(|block| &mut block.successors).for_each(redirect);
    machine.labels.iter_mut().for_each(|(_, label)| redirect(label));
    for data in machine.data.values_mut() {
        if let Data::JumpTable(labels) = data {
            labels.iter_mut().for_each(redirect);
        }
    }
    destinations
}

/// Replaces a jump by the block that it leads to, where that is a dispatch, or a return that takes no more room.
pub(super) fn copy_tails<E>(machine: &mut MachineFunction<E>) {
    for label in machine.blocks.keys() {
        let block = &machine.blocks[label];
        let (Kind::Jump, &[next]) = (block.terminator().form.kind, &block.successors[..]) else { continue };
        let tail = &machine.blocks[next];
        let pays = match tail.terminator().form.kind {
            Kind::IndirectJump => !machine.labels.is_empty() && tail.insts.len() <= MAX_DISPATCH_COPY,
            Kind::Exit => tail.insts.len() <= 2 && (tail.framing == Framing::Without || machine.is_bare),
            _ => false,
        };
        if pays && tail.framing != Framing::Builds {
            machine.inline_successor(label);
        }
    }
}
