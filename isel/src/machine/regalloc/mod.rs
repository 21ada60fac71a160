//! Register allocation.
//!
//! Optimized code is allocated in two steps. A plan gives the values that outlive a block or a call a *home*: a register
//! for each loop, handed out by estimated gain. Then one walk over the code keeps them at home where it can, serves all
//! other values from what is left, and meets each constraint. The walk is right whatever the plan says.
//!
//! ```text
//! input → liveness → webs → plan → walk → slots → shuffles → rewrite
//! ```
//!
//! regalloc2 defines the operands and the output, allocates at `-O0`, and checks every allocation in debug builds.

mod input;
mod joins;
mod lists;
mod liveness;
mod plan;
mod registers;
mod rewrite;
mod shuffles;
mod slots;
mod walk;
mod webs;

use regalloc2 as ra;

use super::{Bank, MachineFunction, RegSet, frameless, slack};
use crate::{Native, Options};
use input::{Constants, Input, Recipes, to_preg};

/// The registers to allocate from.
#[derive(Clone, Copy)]
struct Supply {
    allocatable: RegSet,
    callee_saved: RegSet,
}

pub(super) fn run<T: Native>(target: &T, machine: &mut MachineFunction<T::Encoding>, options: &Options) {
    let supply =
        Supply { allocatable: T::allocatable(&machine.frame), callee_saved: T::saved_by_frame(&machine.frame) };
    let planned = options.enables("homes").then(|| by_plan::<T>(machine, supply, options)).flatten();
    let (input, recipes, output) = planned.unwrap_or_else(|| {
        let (input, recipes) = Input::new(machine, Constants::Spilled);
        // Ion may move a value into the register in which a result or an exception is about to be announced.
        let backtracks = options.optimizes() && !options.enables("homes") && !machine.has_pads();
        let algorithm = if backtracks { ra::Algorithm::Ion } else { ra::Algorithm::Fastalloc };
        let settings = ra::RegallocOptions { verbose_log: false, validate_ssa: cfg!(debug_assertions), algorithm };
        let output = ra::run(&input, &supply.environment(), &settings).expect("the selector's constraints can be met");
        (input, recipes, output)
    });
    if cfg!(debug_assertions) {
        let environment = supply.environment();
        let mut checker = ra::checker::Checker::new(&input, &environment);
        checker.prepare(&output);
        checker.run().expect("the allocation is right");
    }

    rewrite::apply::<T>(machine, &output, &recipes);
    if options.enables("slack") {
        slack::relax_allocated(target, machine);
    }
}

/// Gives nothing for a function that keeps too many values alive through too many blocks.
fn by_plan<T: Native>(
    machine: &MachineFunction<T::Encoding>,
    supply: Supply,
    options: &Options,
) -> Option<(Input, Recipes<T::Encoding>, ra::Output)> {
    let (mut input, recipes) = Input::new(machine, Constants::Remade { undefined: T::MARKER });
    if options.enables("shrink-wrap") {
        input.frameless = frameless::find(machine, supply.scratch()).unwrap_or_default();
    }
    let output = plan_and_walk(&input, supply)?;
    Some((input, recipes, output))
}

fn plan_and_walk(input: &Input, supply: Supply) -> Option<ra::Output> {
    let mut liveness = liveness::Liveness::new(input)?;
    let webs = webs::Webs::new(input, &mut liveness);
    let plan = plan::Plan::new(input, &liveness, &webs, supply);
    let mut placement = walk::run(input, &liveness, &webs, &plan, supply);
    placement.place_stores(input);
    let slots = slots::Slots::new(input, &liveness, &webs, &placement);
    Some(placement.finish(input, slots, supply))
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
