//! Register allocation.
//!
//! Optimized code is allocated in two steps. A plan gives the values that outlive a block or a call a *home*: a register
//! for each loop, handed out by estimated gain. Then one walk over the code keeps them at home where it can, serves all
//! other values from what is left, and meets each constraint. The walk is right whatever the plan says.
//!
//! ```text
//! input → liveness → webs → plan → walk → slots → shuffles
//! ```
//!
//! regalloc2 defines the operands and the output, allocates at `-O0`, and checks every allocation in debug builds.

mod input;
mod joins;
mod lists;
mod liveness;
mod plan;
mod registers;
mod shuffles;
mod slots;
mod walk;
mod webs;

use cranelift_entity::EntityRef;
use regalloc2 as ra;

use super::{Address, Area, Arg, Bank, Base, Inst, MachineFunction, Reg, RegSet, Slack, frameless};
use crate::{Native, Options};
use input::{Input, Recipe, from_preg, to_preg};

/// The unit of spill slots. A float register takes two.
const SLOT_BYTES: usize = 8;

/// The registers to allocate from.
#[derive(Clone, Copy)]
struct Supply {
    allocatable: RegSet,
    callee_saved: RegSet,
}

pub(super) fn run<T: Native>(target: &T, machine: &mut MachineFunction<T::Encoding>, options: &Options) {
    let (mut input, recipes) = Input::new(machine, T::MARKER, options.enables("homes"));
    let supply = Supply { allocatable: T::allocatable(&machine.frame), callee_saved: T::CALLEE_SAVED };
    if options.enables("shrink-wrap") {
        input.frameless = frameless::find(machine, supply.scratch()).unwrap_or_default();
    }
    let output = allocate(&input, supply, options);
    machine.frame.spill_bytes = (output.num_spillslots * SLOT_BYTES) as u32;

    let recipe = |from: ra::Allocation| {
        let index = from.as_stack()?.index().checked_sub(slots::FIRST_RECIPE).filter(|_| !recipes.is_empty())?;
        Some(&recipes[Recipe::new(index)])
    };
    let mut edits = output.edits.iter().peekable();
    let mut index = ra::Inst::new(0);
    let mut allocated = Vec::new();
    for label in machine.blocks.keys() {
        let mut live_flags = machine.flags_after(label);
        let block = &mut machine.blocks[label];
        for mut inst in block.insts.drain(..) {
            let loc = inst.loc;
            let mut insert_moves = |at, allocated: &mut Vec<_>| {
                while let Some(&(_, ra::Edit::Move { from, to })) = edits.next_if(|(point, _)| *point == at) {
                    let to = place(to, Arg::Def);
                    let copy =
                        recipe(from).map_or_else(|| T::copy(to, place(from, Arg::Use)), |inst| inst.with_result(to));
                    allocated.push(Inst { loc, ..copy });
                }
            };
            insert_moves(ra::ProgPoint::before(index), &mut allocated);
            let allocations = output.inst_allocs(index);
            if !matches!(allocations, &[only] if recipe(only).is_some()) {
                assign(&mut inst, allocations);
                allocated.push(inst);
            }
            insert_moves(ra::ProgPoint::after(index), &mut allocated);
            index = index.next();
        }
        allocated.retain(|inst| !inst.form.is(T::MARKER));
        for inst in allocated.iter_mut().rev().filter(|_| options.enables("slack")) {
            target.relax(inst, Slack { live_flags, needs_copy: false });
            live_flags = (live_flags - inst.form.writes) | inst.flags_read::<T>();
        }
        block.insts.append(&mut allocated);
    }
    let defs = machine.blocks.values().flat_map(|block| &block.insts).flat_map(Inst::defs);
    machine.written = defs.filter_map(Reg::physical).fold(RegSet::EMPTY, RegSet::with);
    let frame = &machine.frame;
    machine.is_bare = !(frame.has_calls || frame.is_dynamic || frame.wants_frame_pointer)
        && frame.slot_bytes + frame.spill_bytes == 0
        && machine.written.intersection(T::CALLEE_SAVED).is_empty();
}

fn allocate(input: &Input, supply: Supply, options: &Options) -> ra::Output {
    let output = if options.enables("homes") {
        let mut liveness = liveness::Liveness::new(input);
        let webs = webs::Webs::new(input, &mut liveness);
        let plan = plan::Plan::new(input, &liveness, &webs, supply);
        let mut placement = walk::run(input, &liveness, &webs, &plan, supply);
        placement.place_stores(input);
        let slots = slots::Slots::new(input, &liveness, &webs, &placement);
        placement.finish(input, slots, supply)
    } else {
        let algorithm = if options.optimizes() { ra::Algorithm::Ion } else { ra::Algorithm::Fastalloc };
        let settings = ra::RegallocOptions { verbose_log: false, validate_ssa: cfg!(debug_assertions), algorithm };
        ra::run(input, &supply.environment(), &settings).expect("the selector's constraints can be met")
    };
    if cfg!(debug_assertions) {
        let environment = supply.environment();
        let mut checker = ra::checker::Checker::new(input, &environment);
        checker.prepare(&output);
        checker.run().expect("the allocation is right");
    }
    output
}

impl Supply {
    fn of(self, bank: Bank) -> RegSet {
        self.allocatable.in_bank(bank)
    }

    /// Those that need no saving in the prologue.
    fn scratch(self) -> RegSet {
        self.allocatable.without(self.callee_saved)
    }

    fn environment(self) -> ra::MachineEnv {
        let by_class = |regs: RegSet| {
            let of_bank = |bank| regs.in_bank(bank).iter().map(to_preg).collect();
            [of_bank(Bank::Int), of_bank(Bank::Float), ra::PRegSet::empty()]
        };
        ra::MachineEnv {
            preferred_regs_by_class: by_class(self.scratch()),
            non_preferred_regs_by_class: by_class(self.allocatable.intersection(self.callee_saved)),
            scratch_by_class: [None; 3],
            fixed_stack_slots: Vec::new(),
        }
    }
}

/// Puts the allocations into the instruction, in the order in which [`Input`] listed its operands.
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
