//! Moves the few instructions of a block on an edge before the branch, if the other way has no use for their registers.
//!
//! It runs once registers are allocated. The block is left with only its jump, which `jumps` then skips.

use cranelift_entity::SecondaryMap;
use ir::side_table;

use super::{Block, FlagSet, Inst, Kind, Label, MachineFunction, RegSet};
use crate::Target;

/// An edge's moves go before its branch if there are at most this many, and it is taken at least this often for each.
const MAX_HOISTED: usize = 3;
const SHARE_PER_MOVE: f32 = 0.2;
/// Liveness takes a round for each level of loops. After this many, every register counts as live.
const MAX_ROUNDS: usize = 32;

pub(super) fn hoist<T: Target>(machine: &mut MachineFunction<T::Encoding>) {
    let mut live_in = None;
    for label in machine.blocks.keys() {
        let (Kind::Branch, &[then, otherwise]) =
            (machine.blocks[label].terminator().form.kind, &machine.blocks[label].successors[..])
        else {
            continue;
        };
        for (edge, other) in [(then, otherwise), (otherwise, then)] {
            let block = &machine.blocks[label];
            let Some(moves) = worth_hoisting::<T>(block, &machine.blocks[edge]) else { continue };
            let live = live_in.get_or_insert_with(|| live_registers(machine));
            if let Some(position) = position_for::<T>(block, moves, live[other]) {
                live[edge] = live[machine.blocks[edge].successors[0]];
                let count = moves.len();
                let hoisted: Vec<_> = machine.blocks[edge].insts.drain(..count).collect();
                machine.blocks[label].insts.splice(position..position, hoisted);
            }
        }
    }
}

/// The instructions before the jump of `edge`, if it pays to run them on both ways out of `from`.
fn worth_hoisting<'a, T: Target>(
    from: &Block<T::Encoding>,
    edge: &'a Block<T::Encoding>,
) -> Option<&'a [Inst<T::Encoding>]> {
    let (last, moves) = edge.insts.split_last()?;
    let pays = last.form.kind == Kind::Jump
        && (1..=MAX_HOISTED).contains(&moves.len())
        && edge.frequency >= from.frequency * SHARE_PER_MOVE * moves.len() as f32
        && moves.iter().all(|inst| inst.is_copy_or_constant::<T>());
    (pays && edge.framing == from.framing.afterwards()).then_some(moves)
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
    for _ in 0..MAX_ROUNDS {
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
    SecondaryMap::with_default(RegSet::ALL)
}
