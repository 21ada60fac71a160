//! Moves a computation down to the block that needs it, if that runs less often, or if the move costs no register.
//!
//! It runs before `flags`, while no flag is live across an edge.

use cranelift_entity::SecondaryMap;
use ir::side_table;

use super::{Inst, Label, MachineFunction, Reg};
use crate::Target;

/// How many dominators the search for a common one looks at, before it settles for the entry.
const MAX_CLIMB: usize = 12;
/// A block that holds only a jump would be skipped, so to take an instruction it must run at most this share as often.
const EDGE_SHARE: f32 = 0.25;
/// The same for an instruction with several inputs, which keeps more alive than it frees.
const CROWDING_SHARE: f32 = 0.7;

pub(super) fn run<T: Target>(_: &T, machine: &mut MachineFunction<T::Encoding>) {
    if machine.blocks.len() == 1 {
        return;
    }
    // For each register, a block that dominates all its uses.
    let mut needed_in = side_table::<Reg, Option<Label>>(machine.regs.len());
    let mut sunk = Vec::new();
    for label in machine.blocks.keys().rev() {
        let need = |machine: &MachineFunction<_>, needed_in: &mut SecondaryMap<_, Option<Label>>, reg: Reg, block| {
            needed_in[reg] = Some(needed_in[reg].map_or(block, |other| common_dominator(machine, block, other)));
        };
        machine.blocks[label].args.iter().for_each(|&arg| need(machine, &mut needed_in, arg, label));
        let mut insts = std::mem::take(&mut machine.blocks[label].insts);
        let (mut first_kept, mut flags_are_live) = (insts.len(), false);
        for index in (0..insts.len()).rev() {
            let inst = &mut insts[index];
            let (reads, writes) = (!inst.flags_read::<T>().is_empty(), !inst.form.writes.is_empty());
            let below = inst.defs().next().and_then(|def| needed_in[def]).filter(|&below| below > label);
            let is_bound = reads || writes && flags_are_live;
            let to = below.filter(|&below| !is_bound && pays(machine, inst, label, below)).unwrap_or(label);
            flags_are_live = reads || flags_are_live && !writes;
            inst.for_each_input(|input| need(machine, &mut needed_in, *input, to));
            if to == label {
                first_kept -= 1;
                insts.swap(index, first_kept);
            } else {
                sunk.push((to, inst.clone()));
            }
        }
        insts.drain(..first_kept);
        machine.blocks[label].insts = insts;
    }

    sunk.reverse();
    sunk.sort_by_key(|&(to, _)| to);
    for arrivals in sunk.chunk_by(|a, b| a.0 == b.0) {
        let insts = &mut machine.blocks[arrivals[0].0].insts;
        let top = usize::from(insts[0].is_arrival::<T>());
        insts.splice(top..top, arrivals.iter().map(|(_, inst)| inst.clone()));
    }
}

fn pays<E>(machine: &MachineFunction<E>, inst: &mut Inst<E>, from: Label, to: Label) -> bool {
    let (from, to) = (&machine.blocks[from], &machine.blocks[to]);
    let (mut inputs, mut reads_reserved) = (0, false);
    inst.for_each_input(|input| (inputs, reads_reserved) = (inputs + 1, reads_reserved || input.physical().is_some()));
    let share = match inputs {
        _ if to.insts.len() == 1 && to.successors.len() == 1 => EDGE_SHARE,
        0 | 1 => 1.0,
        _ => CROWDING_SHARE,
    };
    // Below its loop, it would keep an old value of a counter alive beside the new one.
    to.region == from.region
        && to.frequency <= from.frequency * share
        && inst.defs().count() == 1
        && !reads_reserved
        && inst.is_movable()
}

fn common_dominator<E>(machine: &MachineFunction<E>, mut a: Label, mut b: Label) -> Label {
    for _ in 0..MAX_CLIMB {
        if a == b || a == machine.entry() || b == machine.entry() {
            return a.min(b);
        }
        (a, b) = (a.min(b), machine.blocks[a.max(b)].dominator);
    }
    machine.entry()
}
