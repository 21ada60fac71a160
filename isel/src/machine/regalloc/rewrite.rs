//! Puts an allocation into the function: registers and slots for its operands, and moves between its instructions.

use cranelift_entity::EntityRef;
use regalloc2 as ra;

use super::input::{Recipe, Recipes, from_preg};
use super::slots::FIRST_RECIPE;
use crate::Native;
use crate::machine::{Address, Area, Arg, Base, Inst, MachineFunction, Reg, RegSet};

/// The unit of spill slots. A float register takes two.
const SLOT_BYTES: usize = 8;

pub(super) fn apply<T: Native>(
    machine: &mut MachineFunction<T::Encoding>,
    output: &ra::Output,
    recipes: &Recipes<T::Encoding>,
) {
    let recipe = |from: ra::Allocation| recipes.get(Recipe::new(from.as_stack()?.index().checked_sub(FIRST_RECIPE)?));
    let copy = |to, from| {
        let to = place(to, Arg::Def);
        recipe(from).map_or_else(|| T::copy(to, place(from, Arg::Use)), |inst| inst.with_result(to))
    };
    let mut edits = output.edits.iter().peekable();
    let mut index = ra::Inst::new(0);
    let (mut allocated, mut written) = (Vec::with_capacity(32), RegSet::EMPTY);
    let mut keep = |inst: Inst<_>, allocated: &mut Vec<_>| {
        if !inst.form.is(T::MARKER) {
            written = written.union(inst.physical_results());
            allocated.push(inst);
        }
    };
    for block in machine.blocks.values_mut() {
        for (position, mut inst) in block.insts.drain(..).enumerate() {
            // The moves after one instruction go in with those before the next, since a terminator has none after it.
            while let Some(&(_, ra::Edit::Move { from, to })) =
                edits.next_if(|(at, _)| *at <= ra::ProgPoint::before(index))
            {
                keep(Inst { loc: inst.loc, ..copy(to, from) }, &mut allocated);
            }
            if position == 0 && inst.is_arrival::<T>() {
                let spares = |moved: &Inst<_>| {
                    !inst.args.iter().any(|arg| matches!(*arg, Arg::Out(_, reg) if moved.overwritten().contains(reg)))
                };
                assert!(allocated.iter().all(spares), "a move overwrites what has just arrived");
            }
            let allocations = output.inst_allocs(index);
            if !matches!(allocations, &[only] if recipe(only).is_some()) {
                assign(&mut inst, allocations);
                keep(inst, &mut allocated);
            }
            index = index.next();
        }
        block.insts.append(&mut allocated);
    }

    let frame = &mut machine.frame;
    frame.spill_bytes = (output.num_spillslots * SLOT_BYTES) as u32;
    machine.written = written;
    machine.is_bare = !(frame.has_calls || frame.is_dynamic || frame.wants_frame_pointer)
        && frame.slot_bytes + frame.spill_bytes == 0
        && written.intersection(T::saved_by_frame(frame)).is_empty();
}

/// Puts the allocations into the instruction, in the order in which the input listed its operands.
fn assign<E>(inst: &mut Inst<E>, allocations: &[ra::Allocation]) {
    let mut allocations = allocations.iter().copied();
    let mut next = || allocations.next().expect("one for each operand");
    let register =
        |allocation: ra::Allocation| Reg::from(from_preg(allocation.as_reg().expect("a register was asked for")));
    for arg in &mut inst.args {
        match arg {
            Arg::Use(input) if input.physical().is_none() => *arg = place(next(), Arg::Use),
            _ => arg.for_each_input(|input| *input = input.physical().map_or_else(|| register(next()), Reg::from)),
        }
        if let Arg::Def(def) | Arg::Tied { def, .. } | Arg::Out(def, _) = arg
            && def.physical().is_none()
        {
            *def = register(next());
        }
    }
}

fn place(allocation: ra::Allocation, in_register: fn(Reg) -> Arg) -> Arg {
    match allocation.as_reg() {
        Some(reg) => in_register(from_preg(reg).into()),
        None => Arg::Mem(Address::new(Base::Frame(Area::Spills), (allocation.index() * SLOT_BYTES) as i32)),
    }
}
