//! Uses what dies where: drops dead instructions, and picks for the others the form that needs no copy.
//!
//! An instruction that overwrites an operand costs a copy if the operand lives on, and the allocator never commutes. So this
//! walks the function backwards, which shows each register's last use, and does it beforehand.

use cranelift_entity::{EntitySet, SecondaryMap};
use ir::side_table;

use super::{Arg, Cond, FlagSet, Inst, Label, MachineFunction, Reg};
use crate::Target;

/// What is known around one instruction.
#[derive(Clone, Copy)]
pub struct Slack {
    /// The flags that are read after it before they are written.
    pub live_flags: FlagSet,
    /// It overwrites an operand that seems to be needed later.
    pub needs_copy: bool,
}

pub(super) fn run<T: Target>(target: &T, machine: &mut MachineFunction<T::Encoding>) {
    let mut walk = Walk {
        regions: regions(machine),
        used_later: EntitySet::new(),
        carried_in: side_table(machine.regs.len()),
        region: machine.entry(),
    };
    for label in machine.blocks.keys().rev() {
        if let [next] = machine.blocks[label].successors[..] {
            for (&arg, &param) in machine.blocks[label].args.iter().zip(&machine.blocks[next].params) {
                walk.used_later.insert(arg);
                walk.carried_in[arg] = Some(param);
            }
        }
        let mut live_flags = machine.flags_after(label);
        let block = &mut machine.blocks[label];
        walk.region = block.region;

        let mut first_kept = block.insts.len();
        for index in (0..block.insts.len()).rev() {
            let inst = &mut block.insts[index];
            if walk.is_dead(inst, live_flags) {
                continue;
            }
            let needs_copy = walk.commute(inst);
            // A constant may be remade where the flags are live, so it is relaxed after allocation.
            if !inst.is_constant() {
                target.relax(inst, Slack { live_flags, needs_copy });
            }
            live_flags = (live_flags - inst.form.writes) | inst.flags_read::<T>();
            inst.for_each_input(|input| _ = walk.used_later.insert(*input));
            first_kept -= 1;
            block.insts.swap(index, first_kept);
        }
        block.insts.drain(..first_kept);
        block.live_flags = live_flags;
    }
}

/// Relaxes again what allocation has settled: remade constants, and operands that have turned out to be in registers.
pub(super) fn relax_allocated<T: Target>(target: &T, machine: &mut MachineFunction<T::Encoding>) {
    for label in machine.blocks.keys() {
        let mut live_flags = machine.flags_after(label);
        for inst in machine.blocks[label].insts.iter_mut().rev() {
            target.relax(inst, Slack { live_flags, needs_copy: false });
            live_flags = (live_flags - inst.form.writes) | inst.flags_read::<T>();
        }
    }
}

/// The region in which each register is defined.
fn regions<E>(machine: &MachineFunction<E>) -> SecondaryMap<Reg, Label> {
    let mut regions = SecondaryMap::with_default(machine.entry());
    for block in machine.blocks.values().filter(|block| block.region != machine.entry()) {
        let defs = block.insts.iter().flat_map(Inst::defs);
        block.params.iter().copied().chain(defs).for_each(|def| regions[def] = block.region);
    }
    regions
}

struct Walk {
    regions: SecondaryMap<Reg, Label>,
    /// Read by some later instruction, though perhaps on another path.
    used_later: EntitySet<Reg>,
    /// The block parameter that a register, or a result that overwrites it, is passed to. They do best in one register.
    carried_in: SecondaryMap<Reg, Option<Reg>>,
    region: Label,
}

impl Walk {
    fn is_dead<E>(&self, inst: &Inst<E>, live_flags: FlagSet) -> bool {
        inst.defs().all(|def| !self.used_later.contains(def))
            && !inst.form.writes.intersects(live_flags)
            && inst.is_pure()
    }

    /// A register from before the loop is needed in the next round too.
    fn survives(&self, reg: Reg) -> bool {
        self.used_later.contains(reg) || self.regions[reg] < self.region
    }

    /// Ties the better operand to the result, and says whether even that one survives.
    fn commute<E>(&mut self, inst: &mut Inst<E>) -> bool {
        let [Arg::Tied { def, input }, rest @ ..] = &mut inst.args[..] else { return false };
        let carried_in = self.carried_in[*def];
        let reluctance = |reg| (self.survives(reg), Some(reg) != carried_in);
        let mut swapped = false;
        if let (true, [Arg::Use(other), ..]) = (inst.form.commutes, rest)
            && reluctance(*other) < reluctance(*input)
        {
            std::mem::swap(input, other);
            swapped = true;
        }
        let input = *input;
        if swapped {
            inst.map_cond(Cond::inverse);
        }
        if carried_in.is_some() {
            self.carried_in[input] = carried_in;
        }
        self.survives(input)
    }
}
