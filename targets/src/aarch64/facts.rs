//! What the shared machine passes and the register allocator must know about instructions.

use cranelift_entity::SecondaryMap;
use isel::machine::{Arg, Bank, Kind, MachineFunction, Reg, RegType, Role};

use super::Inst;
use super::encoding::Encoding;
use super::forms::*;

pub fn active_bits(inst: &Inst) -> u32 {
    let form = inst.form;
    match (form.kind, &inst.args[..]) {
        (Kind::ZeroExtend(bits), _) => bits.into(),
        (Kind::SaveFlag, _) => 1,
        (_, &[.., Arg::Imm(value)]) if form.is(&CONSTANT) || AND_IMM.contains(form) => 64 - value.leading_zeros(),
        (_, &[.., Arg::Imm(amount)]) if LSR_IMM.contains(form) => u32::from(form.encoding.bits) - amount as u32,
        (_, &[.., Arg::Imm(width)]) if UBFX.contains(form) => width as u32,
        (_, &[.., Arg::Imm(start), Arg::Imm(width)]) if UBFIZ.contains(form) => (start + width) as u32,
        _ if CLZ.contains(form) => 7,
        _ if [&LOAD, &LDAR, &LANE_TO_INT].iter().any(|family| family.contains(form)) => form.encoding.unit.into(),
        _ if matches!(form.roles(), [Role::Def(ty) | Role::Tied(ty), ..] if *ty == RegType::int(32)) => 32,
        _ => 64,
    }
}

/// A call preserves only half of some V registers, and the allocator knows no halves. So if a value of more than 64 bits
/// may live across a call, the function's calls count as preserving none of them.
pub fn keep_wide_values_from_calls(machine: &mut MachineFunction<Encoding>) {
    if machine.frame.has_calls && has_lasting_wide_value(machine) {
        for inst in machine.blocks.values_mut().flat_map(|block| &mut block.insts) {
            if let Some((_, wide)) =
                [(&BL, &BL_WIDE), (&BLR, &BLR_WIDE)].into_iter().find(|(call, _)| inst.form.is(call))
            {
                inst.form = wide;
            }
        }
    }
}

/// Whether one is read outside the stretch, between calls and the ends of blocks, in which it was made.
fn has_lasting_wide_value(machine: &mut MachineFunction<Encoding>) -> bool {
    let is_wide = |reg: Reg| matches!(machine.regs[reg], RegType { bank: Bank::Float, bits: 65.. });
    let mut made_in = SecondaryMap::<Reg, u32>::new();
    let (mut stretch, mut is_lasting) = (0, false);
    for block in machine.blocks.values_mut() {
        stretch += 1;
        is_lasting |= block.params.iter().chain(&block.args).any(|&reg| is_wide(reg));
        for inst in &mut block.insts {
            inst.for_each_input(|&mut input| is_lasting |= is_wide(input) && made_in[input] != stretch);
            stretch += u32::from(inst.form.kind == Kind::Call);
            inst.defs().filter(|&def| is_wide(def)).for_each(|def| made_in[def] = stretch);
        }
    }
    is_lasting
}
