//! Keeps conditions in the flags.
//!
//! The selector treats a condition as a value: it saves each carry to a register and restores it at each use, and it
//! repeats a compare for each user. That is right wherever the instructions stand. This pass drops a restore or a
//! compare if the flags still hold its outcome; a save that loses its users dies in `slack`.
//!
//! What is known at the end of a block carries over to the successors that have no other predecessor. `loops` extends
//! that around a back edge.

mod loops;

use cranelift_entity::EntitySet;
use ir::side_table;
use smallvec::SmallVec;

use super::{Arg, Cond, FlagSet, Form, Inst, Kind, Label, MachineFunction, Reg};
use crate::Target;

pub(super) fn run<T: Target>(target: &T, machine: &mut MachineFunction<T::Encoding>) {
    if target.has_flags() {
        loops::restore_on_edges::<T>(machine);
    }
    let mut awaited = restored_carries::<T>(machine);
    let mut inherited = side_table::<Label, Option<Box<Known<_>>>>(machine.blocks.len());
    let mut holding = Vec::new();
    for label in machine.blocks.keys() {
        let mut known = inherited[label].take().map_or_else(Known::default, |known| *known);
        known.prune::<T>(&mut machine.blocks[label].insts, &mut awaited);
        if !machine.blocks[label].live_flags.is_empty() {
            holding.push((label, known.booleans.clone()));
        }
        // No edge is critical, so a branch's successors have no other predecessor.
        if target.has_flags() && machine.blocks[label].terminator().form.kind == Kind::Branch {
            for &next in &machine.blocks[label].successors {
                if known.serves(&machine.blocks[next].insts) {
                    inherited[next] = Some(Box::new(known.clone()));
                }
            }
        }
    }
    loops::save_on_exits(machine, &holding);
}

/// The booleans that some instruction wants back in the carry flag.
fn restored_carries<T: Target>(machine: &MachineFunction<T::Encoding>) -> EntitySet<Reg> {
    let mut restored = EntitySet::new();
    restored.extend(machine.blocks.values().flat_map(|block| &block.insts).filter_map(restored_carry::<T>));
    restored
}

fn restored_carry<T: Target>(inst: &Inst<T::Encoding>) -> Option<Reg> {
    let (boolean, cond) = boolean_of(inst).filter(|_| inst.form.kind == Kind::RestoreFlag)?;
    (T::flags_tested(cond) == FlagSet::CARRY).then_some(boolean)
}

/// The boolean that a save or restore makes equal to a condition.
fn boolean_of<E>(inst: &Inst<E>) -> Option<(Reg, Cond)> {
    match (inst.form.kind, &inst.args[..]) {
        (Kind::SaveFlag | Kind::RestoreFlag, &[Arg::Def(boolean) | Arg::Use(boolean), .., Arg::Cond(cond)]) => {
            Some((boolean, cond))
        }
        _ => None,
    }
}

/// The same instruction in a form that leaves the carry alone, unless the next one reads its flags.
fn sparing_carry<T: Target>(inst: &Inst<T::Encoding>, next: &Inst<T::Encoding>) -> Option<Inst<T::Encoding>> {
    next.flags_read::<T>().is_empty().then(|| T::sparing_carry(inst))?
}

type Booleans = SmallVec<[(Reg, Cond); 2]>;

/// What the flags are known to hold.
struct Known<E: 'static> {
    /// Each with the condition that holds exactly if it is true.
    booleans: Booleans,
    /// The last instruction that wrote any.
    writer: Writer<E>,
}

enum Writer<E: 'static> {
    Other,
    Compare(Inst<E>),
    Arithmetic(&'static Form<E>, Reg),
}

impl<E> Default for Known<E> {
    fn default() -> Self {
        Self { booleans: Booleans::new(), writer: Writer::Other }
    }
}

impl<E> Clone for Known<E> {
    fn clone(&self) -> Self {
        let writer = match &self.writer {
            Writer::Other => Writer::Other,
            Writer::Compare(compare) => Writer::Compare(compare.clone()),
            &Writer::Arithmetic(form, result) => Writer::Arithmetic(form, result),
        };
        Self { booleans: self.booleans.clone(), writer }
    }
}

impl<E> Known<E> {
    /// Drops a block's redundant restores and compares. `awaited` are the carries whose restore is yet to come.
    fn prune<T: Target<Encoding = E>>(&mut self, insts: &mut Vec<Inst<E>>, awaited: &mut EntitySet<Reg>) {
        let mut kept = 0;
        for index in 0..insts.len() {
            if let [inst, next, ..] = &mut insts[index..]
                && !inst.form.writes.is_empty()
            {
                if let Some(boolean) = restored_carry::<T>(inst) {
                    awaited.remove(boolean);
                }
                if self.makes_redundant::<T>(inst, next) {
                    continue;
                }
                if self.booleans.iter().any(|&(boolean, _)| awaited.contains(boolean))
                    && let Some(sparing) = sparing_carry::<T>(inst, next)
                {
                    *inst = sparing;
                }
            }
            self.step::<T>(&insts[index]);
            insts.swap(kept, index);
            kept += 1;
        }
        insts.truncate(kept);
    }

    /// Whether a successor that starts with these instructions may gain by this knowledge.
    fn serves(&self, insts: &[Inst<E>]) -> bool {
        let first_writer = insts.iter().find(|inst| !inst.form.writes.is_empty());
        !self.booleans.is_empty() || first_writer.is_some_and(|inst| self.has_compared(inst))
    }

    fn has_compared(&self, inst: &Inst<E>) -> bool {
        matches!(&self.writer, Writer::Compare(last) if last == inst)
    }

    /// Whether `inst` can go. If so, the instruction after it is changed to read the flags as they are.
    fn makes_redundant<T: Target<Encoding = E>>(&self, inst: &Inst<E>, reader: &mut Inst<E>) -> bool {
        match (inst.form.kind, &self.writer) {
            (Kind::Compare, &Writer::Arithmetic(form, result)) => {
                reader.cond().is_some_and(|cond| T::leaves_same_flags(form, result, inst, cond))
            }
            (Kind::Compare, _) => self.has_compared(inst),
            (Kind::RestoreFlag, _) => {
                let (boolean, restored) = boolean_of(inst).expect("a restore names its boolean and its condition");
                let Some(&(_, held)) = self.booleans.iter().find(|known| known.0 == boolean) else { return false };
                reader.map_cond(|cond| if cond == restored { held } else { held.inverse() });
                reader.cond().is_some() || held == restored
            }
            _ => false,
        }
    }

    fn step<T: Target<Encoding = E>>(&mut self, inst: &Inst<E>) {
        if !inst.form.writes.is_empty() {
            self.booleans.retain(|&mut (_, cond)| !T::flags_tested(cond).intersects(inst.form.writes));
            self.writer = match inst.args.first() {
                // Memory may change before the compare is repeated.
                _ if inst.form.kind == Kind::Compare && !inst.has_address() => Writer::Compare(inst.clone()),
                Some(&Arg::Tied { def, .. }) => Writer::Arithmetic(inst.form, def),
                _ => Writer::Other,
            };
        }
        if let Some(boolean) = boolean_of(inst) {
            self.booleans.push(boolean);
        }
    }
}
