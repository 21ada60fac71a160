//! Keeps conditions in the flags.
//!
//! The selector treats a condition as a value: it saves each carry to a register and restores it at each use, and it
//! repeats a compare for each user. That is right wherever the instructions stand. This pass drops a restore or a
//! compare if the flags still hold its outcome; a save that loses its users dies in `slack`.

use smallvec::SmallVec;

use super::{Arg, Cond, Inst, Kind, MachineFunction, Reg};
use crate::Target;

/// What the flags are known to hold.
struct Known<E: 'static> {
    /// Booleans, each with the condition that holds exactly if it is true.
    booleans: SmallVec<[(Reg, Cond); 4]>,
    compare: Option<Inst<E>>,
}

pub(super) fn run<T: Target>(_: &T, machine: &mut MachineFunction<T::Encoding>) {
    for block in machine.blocks.values_mut() {
        let mut known = Known { booleans: SmallVec::new(), compare: None };
        let mut kept = 0;
        for index in 0..block.insts.len() {
            let [inst, rest @ ..] = &mut block.insts[index..] else { unreachable!("the index is in range") };
            if !rest.first_mut().is_some_and(|reader| known.makes_redundant(inst, reader)) {
                known.step::<T>(inst);
                block.insts.swap(kept, index);
                kept += 1;
            }
        }
        block.insts.truncate(kept);
    }
}

impl<E> Known<E> {
    /// Whether `inst` can go. If so, the instruction after it is changed to read the flags as they are.
    fn makes_redundant(&self, inst: &Inst<E>, reader: &mut Inst<E>) -> bool {
        match (inst.form.kind, &inst.args[..]) {
            (Kind::Compare, args) => {
                self.compare.as_ref().is_some_and(|last| last.form.is(inst.form) && *last.args == *args)
            }
            (Kind::RestoreFlag, &[Arg::Use(boolean), .., Arg::Cond(restored)]) => {
                let Some(&(_, held)) = self.booleans.iter().find(|known| known.0 == boolean) else { return false };
                reader.map_cond(|cond| if cond == restored { held } else { held.inverse() });
                reader.cond().is_some() || held == restored
            }
            _ => false,
        }
    }

    fn step<T: Target>(&mut self, inst: &Inst<E>) {
        if !inst.form.writes.is_empty() {
            self.booleans.retain(|&mut (_, cond)| !T::flags_tested(cond).intersects(inst.form.writes));
            // Memory may change before the compare is repeated.
            self.compare = (inst.form.kind == Kind::Compare && !inst.has_address()).then(|| inst.clone());
        }
        if let (Kind::SaveFlag | Kind::RestoreFlag, &[Arg::Def(boolean) | Arg::Use(boolean), .., Arg::Cond(cond)]) =
            (inst.form.kind, &inst.args[..])
        {
            self.booleans.push((boolean, cond));
        }
    }
}
