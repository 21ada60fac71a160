//! Lets users share a constant or an address: within a block, and from before a loop that needs it often.
//!
//! The selector makes each anew for its user. Sharing cannot hurt, since the allocator remakes a value that it has no
//! register for, and emits nothing for a definition as such.

use cranelift_entity::SecondaryMap;
use ir::side_table;
use rustc_hash::FxHashMap;

use super::{Arg, Inst, Kind, Label, MachineFunction, Reg};

/// A constant moves to a block outside its loop if it is needed this many times as often as that block runs.
const MIN_GAIN: f32 = 2.0;
/// No more constants than could have registers move to one block, which bounds the work of liveness.
const MAX_HOISTED: u8 = 24;

pub(super) fn run<E>(machine: &mut MachineFunction<E>) {
    let outside = dominators_outside(machine);
    let mut recipes = Vec::new();
    let mut recipe_of = side_table::<Reg, Option<u32>>(machine.regs.len());
    let mut sharing = Sharing { shared: FxHashMap::default(), hoisted: Vec::new(), counts: SecondaryMap::new() };
    for label in machine.blocks.keys() {
        let place = best_place(machine, &outside, label);
        let mut calls = 0;
        let mut insts = std::mem::take(&mut machine.blocks[label].insts);
        for inst in &mut insts {
            if inst.is_constant() {
                recipe_of[inst.defs().next().expect("it has a result")] = Some(recipes.len() as u32);
                recipes.push(inst.clone());
            }
            // An operand that is overwritten, or needed in a given register, is best made right there.
            for arg in inst.args.iter_mut().filter(|arg| matches!(arg, Arg::Use(_) | Arg::Mem(_))) {
                arg.for_each_input(|input| {
                    if let Some(recipe) = recipe_of[*input].map(|index| &recipes[index as usize]) {
                        let hoisted = (place != label).then(|| sharing.hoist(machine, recipe, place)).flatten();
                        *input = hoisted.unwrap_or_else(|| sharing.share(recipe, Scope::Between(label, calls), *input));
                    }
                });
            }
            calls += u32::from(inst.form.kind == Kind::Call);
        }
        machine.blocks[label].insts = insts;
    }
    for (place, inst) in sharing.hoisted {
        let insts = &mut machine.blocks[place].insts;
        insts.insert(insts.len() - 1, inst);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Scope {
    /// The part of a block after this many of its calls and before the next.
    Between(Label, u32),
    After(Label),
}

struct Sharing<E: 'static> {
    /// By scope, and by the instruction without its result.
    shared: FxHashMap<(Scope, Inst<E>), Reg>,
    hoisted: Vec<(Label, Inst<E>)>,
    counts: SecondaryMap<Label, u8>,
}

impl<E> Sharing<E> {
    fn share(&mut self, recipe: &Inst<E>, scope: Scope, first: Reg) -> Reg {
        *self.shared.entry((scope, recipe.with_result(Arg::Imm(0)))).or_insert(first)
    }

    fn hoist(&mut self, machine: &mut MachineFunction<E>, recipe: &Inst<E>, place: Label) -> Option<Reg> {
        let key = (Scope::After(place), recipe.with_result(Arg::Imm(0)));
        if !self.shared.contains_key(&key) && self.counts[place] < MAX_HOISTED {
            let reg = machine.regs.push(machine.regs[recipe.defs().next()?]);
            self.counts[place] += 1;
            // With its line, it would draw a breakpoint out of the loop.
            self.hoisted.push((place, Inst { loc: ir::Loc::UNKNOWN, ..recipe.with_result(Arg::Def(reg)) }));
            return Some(*self.shared.entry(key).or_insert(reg));
        }
        self.shared.get(&key).copied()
    }
}

/// The block in which to make the constants that `place` needs. The frequency halves at each step, so there are few.
fn best_place<E>(
    machine: &MachineFunction<E>,
    outside: &SecondaryMap<Label, Option<Label>>,
    mut place: Label,
) -> Label {
    while let Some(outer) = outside[place]
        && machine.blocks[place].frequency / machine.blocks[outer].frequency >= MIN_GAIN
    {
        place = outer;
    }
    place
}

/// For each block in a loop, its nearest dominator that comes before that loop.
fn dominators_outside<E>(machine: &MachineFunction<E>) -> SecondaryMap<Label, Option<Label>> {
    let mut outside = SecondaryMap::<Label, Option<Label>>::new();
    for (label, block) in machine.blocks.iter().filter(|(_, block)| block.region != machine.entry()) {
        let mut upwards = std::iter::successors(Some(block.dominator), |&above| outside[above]);
        outside[label] = upwards.find(|&above| above < block.region);
    }
    outside
}
