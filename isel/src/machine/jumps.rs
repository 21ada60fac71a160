//! Saves jumps once registers are allocated, by skipping, merging and copying whole blocks.

use cranelift_entity::SecondaryMap;
use ir::side_table;
use rustc_hash::FxHashMap;

use super::{Data, Framing, Kind, Label, MachineFunction};

/// Blocks of up to this many instructions are compared, to keep one of those that are equal.
const MAX_MERGED: usize = 24;
/// An indirect jump's block of up to this many instructions is copied into its predecessors, so that each copy is
/// predicted on its own.
const MAX_DISPATCH_COPY: usize = 20;

/// What becomes of equal blocks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Twins {
    Kept,
    Merged,
}

/// Redirects whatever leads to a block that only jumps, or to a twin that is merged. Gives the new destinations.
pub(super) fn skip_blocks<E>(machine: &mut MachineFunction<E>, twins: Twins) -> SecondaryMap<Label, Option<Label>> {
    let mut destinations = side_table::<Label, Option<Label>>(machine.blocks.len());
    let (mut seen, mut shared) = (FxHashMap::default(), Vec::new());
    for (label, block) in machine.blocks.iter().skip(1).rev().filter(|(_, block)| block.framing != Framing::Builds) {
        // An earlier block is not decided yet and is taken as it is, so an endless loop keeps a jump.
        let next = block.successors.first().map(|&next| destinations[next].unwrap_or(next));
        let (kind, length) = (block.terminator().form.kind, block.insts.len());
        destinations[label] = match kind {
            Kind::Jump if length == 1 => next,
            Kind::Jump | Kind::Exit | Kind::Halt if twins == Twins::Merged && length <= MAX_MERGED => {
                let insts = &block.insts[..length - usize::from(kind == Kind::Jump)];
                let kept = *seen.entry((next, block.framing, block.is_cold, insts)).or_insert(label);
                (kept != label).then_some(kept).inspect(|&kept| shared.push(kept))
            }
            _ => None,
        };
    }
    // The line of either twin would mislead, so a debugger is given the function's own.
    shared.into_iter().for_each(|kept| machine.blocks[kept].insts.iter_mut().for_each(|inst| inst.loc = machine.loc));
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
