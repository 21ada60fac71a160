//! Makes each conditional branch that may be out of range skip over a jump.
//!
//! Distances are taken as if every such branch grew, so one pass is enough.

use cranelift_entity::SecondaryMap;
use isel::machine::{Arg, Cond, Kind, Label, Labels};

use super::encoding::{INSTRUCTION_BYTES, reaches};
use super::operand::Operand;
use super::{Inst, Item, forms};

/// That of `tbz`, the shortest, in bits.
const LEAST_REACH: u8 = 14;

pub fn run(items: &mut Vec<Item>, labels: &mut Labels) {
    if reaches(LEAST_REACH, items.iter().map(most_bytes).sum()) {
        return;
    }
    let mut offsets = SecondaryMap::<Label, i64>::new();
    let mut end = 0;
    for item in items.iter() {
        if let Item::Label(label) = item {
            offsets[*label] = end;
        }
        end += most_bytes(item);
    }

    let mut here = 0;
    for item in std::mem::replace(items, Vec::with_capacity(items.len())) {
        let size = most_bytes(&item);
        match item {
            Item::Inst(mut branch)
                if let (Kind::Branch, Some(target)) = (branch.form.kind, branch.target())
                    && let Some(&Operand::Target { bits }) = branch.form.encoding.operands.last()
                    && !reaches(bits, offsets[target] - here) =>
            {
                let skip = labels.fresh();
                branch.map_cond(Cond::inverse);
                *branch.args.last_mut().expect("it names its target last") = Arg::Block(skip);
                items.extend([Item::Inst(branch), Item::Inst(Inst::new(&forms::B, (target,))), Item::Label(skip)]);
            }
            item => items.push(item),
        }
        here += size;
    }
}

fn most_bytes(item: &Item) -> i64 {
    match item {
        Item::Inst(inst)
            if let (true, &[_, Arg::Imm(length), ..]) = (inst.form.is(&forms::STATEMENT), &inst.args[..]) =>
        {
            i64::from(INSTRUCTION_BYTES) * length
        }
        Item::Inst(inst) => i64::from(INSTRUCTION_BYTES) * if inst.form.kind == Kind::Branch { 2 } else { 1 },
        Item::Align(align) => align.bytes() as i64,
        _ => 0,
    }
}
