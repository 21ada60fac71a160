//! Keeps the carry flag from one statement of inline PTX to the next.
//!
//! Big-number libraries write `add.cc` and `addc` as a statement each, and no constraint says that the flag joins them.
//! Our own pairs and chains write that flag too, so where some stand in between, it is saved and restored around them.

use isel::machine::{Arg, Texts};

use super::class::{B32, PRED};
use super::forms::{ADDITIONS, Chain, OPAQUE, SUBTRACTIONS};
use super::{Inst, MachineFunction};

/// What a statement does first with the flag.
enum Touch {
    Reads(&'static Chain),
    Writes,
}

impl Touch {
    fn of(inst: &Inst, texts: &Texts) -> Option<Self> {
        let (true, &[Arg::Text(template), ..]) = (inst.form.is(&OPAQUE), &inst.args[..]) else { return None };
        let mut words = texts[template].split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.');
        words.find_map(|word| match word.split_once('.')? {
            ("addc" | "madc", _) => Some(Self::Reads(&ADDITIONS)),
            ("subc", _) => Some(Self::Reads(&SUBTRACTIONS)),
            (_, modifiers) => modifiers.split('.').any(|modifier| modifier == "cc").then_some(Self::Writes),
        })
    }

    /// The chain whose flag must arrive at the statement.
    fn awaited(self) -> Option<&'static Chain> {
        if let Self::Reads(chain) = self { Some(chain) } else { None }
    }
}

pub fn protect(machine: &mut MachineFunction) {
    let touch = |inst: &Inst| Touch::of(inst, &machine.texts);
    if !machine.blocks.values().flat_map(|block| &block.insts).any(|inst| touch(inst).is_some()) {
        return;
    }
    // A flag that one block reads before it writes one may come from any other.
    let at_block_ends = machine.blocks.values().find_map(|block| block.insts.iter().find_map(touch)?.awaited());
    for block in machine.blocks.values_mut() {
        let (mut awaited, mut stretches) = (at_block_ends, Vec::new());
        for stretch in block.insts.split_inclusive(|inst| inst.form.is(&OPAQUE)).rev() {
            let (last, ours) = stretch.split_last().expect("a stretch ends in a statement or a terminator");
            awaited = touch(last).map_or(awaited, Touch::awaited);
            let mut stretch = stretch.to_vec();
            if let Some(chain) = awaited.filter(|_| ours.iter().any(|inst| !inst.form.writes.is_empty())) {
                let (saved, scratch) = (machine.regs.push(PRED), Arg::Def(machine.regs.push(B32)));
                stretch.insert(ours.len(), Inst::new(&chain.restore, (saved, scratch, chain.flag)));
                stretch.insert(0, Inst::new(&chain.save, (Arg::Def(saved), scratch, chain.flag)));
            }
            stretches.push(stretch);
        }
        block.insts = stretches.into_iter().rev().flatten().collect();
    }
}
