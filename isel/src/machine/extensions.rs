//! Drops zero-extensions of registers whose upper bits are zero already.
//!
//! The selector takes all upper bits as garbage. Whether they are depends on the instruction that was chosen for the
//! definition, which is known only afterwards.

use cranelift_entity::SecondaryMap;
use ir::side_table;

use super::{Arg, Kind, MachineFunction, Reg};
use crate::Target;

const ALL_BITS: u8 = u8::MAX;

pub(super) fn run<T: Target>(target: &T, machine: &mut MachineFunction<T::Encoding>) {
    let active_bits = active_bits(target, machine);
    let mut sources = side_table::<Reg, Option<Reg>>(machine.regs.len());
    for block in machine.blocks.values_mut() {
        block.insts.retain_mut(|inst| {
            inst.for_each_input(|input| *input = sources[*input].unwrap_or(*input));
            if let (Kind::ZeroExtend(kept), &[Arg::Def(def), Arg::Use(source)]) = (inst.form.kind, &inst.args[..])
                && active_bits[source] <= kept
            {
                sources[def] = Some(source);
                return false;
            }
            true
        });
        block.args.iter_mut().for_each(|arg| *arg = sources[*arg].unwrap_or(*arg));
    }
}

/// How many low bits of each register may be set. Block parameters start at none, and grow to cover their arguments.
fn active_bits<T: Target>(target: &T, machine: &MachineFunction<T::Encoding>) -> SecondaryMap<Reg, u8> {
    let mut bits = SecondaryMap::with_default(ALL_BITS);
    bits.resize(machine.regs.len());
    let mut flows = Vec::new();
    for block in machine.blocks.values() {
        block.params.iter().for_each(|&param| bits[param] = 0);
        for inst in &block.insts {
            if let Some(def) = inst.defs().next() {
                bits[def] = target.active_bits(inst) as u8;
            }
        }
        if let [next] = block.successors[..] {
            flows.extend(block.args.iter().copied().zip(machine.blocks[next].params.iter().copied()));
        }
    }

    flows.sort_unstable();
    let mut pending = flows.clone();
    while let Some((arg, param)) = pending.pop() {
        if bits[arg] > bits[param] {
            bits[param] = bits[arg];
            let onward = &flows[flows.partition_point(|flow| flow.0 < param)..];
            pending.extend(onward.iter().take_while(|flow| flow.0 == param));
        }
    }
    bits
}
