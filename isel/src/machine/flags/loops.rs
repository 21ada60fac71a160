//! Keeps a carry in the flag around a loop.
//!
//! A header that starts by restoring one of its parameters leaves that to its predecessors. On the back edge the restore
//! then turns out to be redundant, and the save that fed it is needed only after the loop.

use cranelift_entity::SecondaryMap;

use super::{Booleans, boolean_of, restored_carry, sparing_carry};
use crate::Target;
use crate::machine::{Arg, Block, FlagSet, Inst, Kind, Label, MachineFunction, Reg};

/// A header that gets a carry in the flag says so in its `live_flags`.
pub(super) fn restore_on_edges<T: Target>(machine: &mut MachineFunction<T::Encoding>) {
    let mut restores = SecondaryMap::<Label, Option<(usize, Inst<T::Encoding>)>>::new();
    let mut headers = Vec::new();
    for (label, block) in machine.blocks.iter_mut().filter(|(label, block)| block.region == *label) {
        if let Some(restore) = take_leading_restore::<T>(block) {
            block.live_flags = FlagSet::CARRY;
            restores[label] = Some(restore);
            headers.push(label);
        }
    }
    if headers.is_empty() {
        return;
    }

    let use_counts = use_counts(machine);
    for label in machine.blocks.keys() {
        let [header] = machine.blocks[label].successors[..] else { continue };
        let Some((param, mut restore)) = restores[header].clone() else { continue };
        let is_unused = use_counts[machine.blocks[header].params[param]] == 0;
        let block = &mut machine.blocks[label];
        restore.args[0] = Arg::Use(if is_unused { block.args.remove(param) } else { block.args[param] });
        block.insts.insert(block.insts.len() - 1, restore);
    }
    for &header in &headers {
        let (params, restore) = (&mut machine.blocks[header].params, &restores[header]);
        if let Some((param, _)) = restore.as_ref().filter(|(param, _)| use_counts[params[*param]] == 0) {
            params.remove(*param);
        }
    }
}

/// Removes the restore of a parameter, if nothing before it has to write the carry. Gives the parameter's index too.
fn take_leading_restore<T: Target>(block: &mut Block<T::Encoding>) -> Option<(usize, Inst<T::Encoding>)> {
    let clobbers = |inst: &Inst<_>| inst.form.writes.contains(FlagSet::CARRY);
    let position = block
        .insts
        .windows(2)
        .position(|pair| clobbers(&pair[0]) && sparing_carry::<T>(&pair[0], &pair[1]).is_none())?;
    let boolean = restored_carry::<T>(&block.insts[position])?;
    let param = block.params.iter().position(|&param| param == boolean)?;
    for inst in block.insts[..position].iter_mut().filter(|inst| clobbers(inst)) {
        *inst = T::sparing_carry(inst).expect("it was checked");
    }
    Some((param, block.insts.remove(position)))
}

fn use_counts<E>(machine: &mut MachineFunction<E>) -> SecondaryMap<Reg, u32> {
    let mut counts = SecondaryMap::new();
    machine.for_each_input(|input| counts[*input] += 1);
    counts
}

/// In a loop of one block, moves to the exit each save whose flag lasts that long, if the loop itself does not need it.
/// `holding` has the headers, each with the booleans that the flags hold at its end.
pub(super) fn save_on_exits<E>(machine: &mut MachineFunction<E>, holding: &[(Label, Booleans)]) {
    for (header, booleans) in holding {
        let [first, second] = machine.blocks[*header].successors[..] else { continue };
        let returns = |edge: Label| machine.blocks[edge].successors[..] == [*header];
        let (back_edge, exit) = match (returns(first), returns(second)) {
            (true, false) => (first, second),
            (false, true) => (second, first),
            _ => continue,
        };

        let mut needed: Vec<Reg> = machine.blocks[back_edge].args.to_vec();
        machine.blocks[back_edge].insts.iter_mut().for_each(|inst| inst.for_each_input(|input| needed.push(*input)));
        let insts = &mut machine.blocks[*header].insts;
        let mut moved = Vec::new();
        for index in (0..insts.len()).rev() {
            let inst = &mut insts[index];
            let may_move = match (inst.form.kind, &inst.args[..]) {
                (Kind::SaveFlag, _) => boolean_of(inst).is_some_and(|saved| booleans.contains(&saved)),
                (Kind::ZeroExtend(_), [_, Arg::Use(source)]) => booleans.iter().any(|held| held.0 == *source),
                _ => false,
            };
            if may_move && inst.defs().all(|def| !needed.contains(&def)) {
                moved.push(insts.remove(index));
            } else {
                inst.for_each_input(|input| needed.push(*input));
            }
        }
        machine.blocks[exit].insts.splice(..0, moved.into_iter().rev());
    }
}
