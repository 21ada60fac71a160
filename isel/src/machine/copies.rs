//! Takes a function out of SSA form without allocating registers: a jump copies its arguments to the parameters.
//!
//! An argument that is computed just before its jump is computed straight into the parameter, where the order of the
//! blocks alone shows that the parameter's old value is dead. No liveness analysis is needed for that. Such a result
//! becomes tied to the parameter: it is written there, and keeps its own number only for its name.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashSet;

use super::parallel::in_sequence;
use super::{Arg, Inst, Kind, Label, MachineFunction, Reg};
use crate::Virtual;

pub(super) fn run<T: Virtual>(machine: &mut MachineFunction<T::Encoding>) {
    let homes = coalesce(machine);
    machine.for_each_input(|reg| *reg = homes[*reg].unwrap_or(*reg));
    for arg in machine.blocks.values_mut().flat_map(|block| &mut block.insts).flat_map(|inst| &mut inst.args) {
        if let Arg::Def(def) = *arg
            && let Some(home) = homes[def]
        {
            *arg = Arg::Tied { def, input: home };
        }
    }

    machine
        .blocks
        .values_mut()
        .flat_map(|block| &mut block.params)
        .for_each(|param| *param = homes[*param].unwrap_or(*param));

    for label in machine.blocks.keys() {
        let [next] = machine.blocks[label].successors[..] else { continue };
        let args = std::mem::take(&mut machine.blocks[label].args);
        let parallel: Vec<_> = machine.blocks[next].params.iter().copied().zip(args).collect();
        let copies = in_sequence(&parallel, |like| machine.regs.push(machine.regs[like]));
        let insts = &mut machine.blocks[label].insts;
        insts.retain(|inst| !inst.form.is(T::MARKER));
        let jump = insts.len() - 1;
        insts.splice(jump..jump, copies.into_iter().map(|(to, from)| T::copy(machine.regs[to], to, from)));
    }
    for (label, &source) in branches_into(machine).iter() {
        source.into_iter().for_each(|source| hoist_copies::<T>(machine, label, source));
    }
}

/// Moves the copies of a forward edge above its branch, so that the edge needs no block. The parameters that they write
/// are dead there, unless the branch's block has already written them for its other edge.
fn hoist_copies<T: Virtual>(machine: &mut MachineFunction<T::Encoding>, edge: Label, source: Label) {
    let [next] = machine.blocks[edge].successors[..] else { return };
    let count = machine.blocks[edge].insts.len() - 1;
    let (copies, params) = (&machine.blocks[edge].insts[..count], &machine.blocks[next].params);
    let written: FxHashSet<Reg> = copies.iter().flat_map(written_by).collect();
    let is_copy =
        |inst: &Inst<_>| inst.defs().next().is_some_and(|to| inst.form.is(T::copy(machine.regs[to], to, to).form));
    let is_clear = || !machine.blocks[source].insts.iter().flat_map(written_by).any(|def| written.contains(&def));
    if source < next && !params.is_empty() && copies.iter().all(is_copy) && is_clear() {
        let copies: Vec<_> = machine.blocks[edge].insts.drain(..count).collect();
        let insts = &mut machine.blocks[source].insts;
        insts.splice(insts.len() - 1..insts.len() - 1, copies);
    }
}

fn written_by<E>(inst: &Inst<E>) -> impl Iterator<Item = Reg> {
    inst.args.iter().filter_map(|arg| if let Arg::Tied { input, .. } = arg { Some(*input) } else { arg.def() })
}

/// A block, and an index among its instructions.
type Point = (Label, usize);

#[derive(Clone, Copy, Default)]
struct Life {
    def: Option<Point>,
    last_use: Option<Point>,
    use_count: u32,
}

fn lives<E>(machine: &mut MachineFunction<E>) -> SecondaryMap<Reg, Life> {
    let mut lives = SecondaryMap::<Reg, Life>::new();
    for (label, block) in &mut machine.blocks {
        let read =
            |life: &mut Life, index| (life.last_use, life.use_count) = (Some((label, index)), life.use_count + 1);
        for (index, inst) in block.insts.iter_mut().enumerate() {
            // Only a plain instruction is sure to read all of its inputs before it writes.
            let when = index + usize::from(inst.form.kind != Kind::Pure);
            inst.for_each_input(|input| read(&mut lives[*input], when));
            inst.defs().for_each(|def| lives[def].def = Some((label, index)));
        }
        block.args.iter().for_each(|&arg| read(&mut lives[arg], block.insts.len()));
    }
    lives
}

/// The parameter that each argument may share a register with.
fn coalesce<E>(machine: &mut MachineFunction<E>) -> SecondaryMap<Reg, Option<Reg>> {
    let lives = lives(machine);
    let (branches, loop_starts) = (branches_into(machine), loop_starts(machine));
    let starts_up_to = |label: Label| loop_starts.partition_point(|&start| start <= label);
    let mut homes = SecondaryMap::<Reg, Option<Reg>>::new();
    // For an argument that is computed into the parameter of its own loop, that loop's start.
    let mut headers = SecondaryMap::<Reg, Option<Label>>::new();
    let (mut written_in, mut carried) = (FxHashSet::default(), EntitySet::new());
    for (label, block) in &machine.blocks {
        let [next] = block.successors[..] else { continue };
        for (&arg, &param) in block.args.iter().zip(&machine.blocks[next].params) {
            let is_near = |&(source, _): &Point| source == label || branches[label] == Some(source);
            let Some(def) = lives[arg].def.filter(is_near).filter(|_| homes[arg].is_none()) else { continue };
            let is_free = if def.0 < next {
                // A block that comes first is not dominated by the parameter's, so the parameter is dead in it.
                next > label && lives[arg].use_count == 1 && written_in.insert((param, def.0))
            } else {
                // An earlier use can be reached again only through the parameter's block, or an inner loop's start.
                lives[param].last_use <= Some(def) && starts_up_to(def.0) == starts_up_to(next) && carried.insert(param)
            };
            if is_free {
                homes[arg] = Some(param);
                headers[arg] = (def.0 >= next).then_some(next);
            }
        }
    }

    // A loop's result stays in the loop's own register, where it meets the value of a path around the loop.
    let mut entries = SecondaryMap::<Label, Vec<Label>>::new();
    machine.blocks.iter().for_each(|(from, block)| block.successors.iter().for_each(|&to| entries[to].push(from)));
    for (exit, entries) in entries.iter() {
        let &[around, from_loop] = &entries[..] else { continue };
        let args = machine.blocks[around].args.iter().zip(&machine.blocks[from_loop].args);
        for ((&bypass, &result), &param) in args.zip(&machine.blocks[exit].params) {
            let Some((header, variable)) = headers[result].zip(homes[result]) else { continue };
            let ends_before_exit = |reg: Reg| lives[reg].last_use < Some((exit, 0));
            let is_written_on_edge = homes[bypass].is_none() || lives[bypass].def.is_some_and(|def| def.0 == around);
            if around < header
                && from_loop < exit
                && starts_up_to(header) == starts_up_to(exit)
                && [result, variable].into_iter().all(ends_before_exit)
                && is_written_on_edge
            {
                (homes[param], headers[result]) = (Some(variable), None);
                homes[bypass] = homes[bypass].map(|home| if home == param { variable } else { home });
            }
        }
    }
    homes
}

/// For each successor of a branch, the branch's block. It has no other predecessor.
fn branches_into<E>(machine: &MachineFunction<E>) -> SecondaryMap<Label, Option<Label>> {
    let mut branches = SecondaryMap::new();
    for (label, block) in machine.blocks.iter().filter(|(_, block)| block.terminator().form.kind == Kind::Branch) {
        block.successors.iter().for_each(|&next| branches[next] = Some(label));
    }
    branches
}

/// The targets of the edges that go backwards, in order.
fn loop_starts<E>(machine: &MachineFunction<E>) -> Vec<Label> {
    let edges = machine.blocks.iter().flat_map(|(from, block)| block.successors.iter().map(move |&to| (from, to)));
    let mut starts: Vec<_> = edges.filter(|(from, to)| to <= from).map(|(_, to)| to).collect();
    starts.sort_unstable();
    starts
}
