//! Machine IR, and the way from a legal function to its bytes or text.
//!
//! ```text
//! select → extensions → flags → slack → regalloc → layout → listing → encode | assembly
//!                                   └─→ copies → layout, for a target without physical registers
//! ```
//!
//! One [`Inst`] type serves throughout: its registers are virtual and in SSA form until `regalloc`, and physical after.

mod assembly;
mod copies;
mod encode;
mod extensions;
mod flags;
mod form;
mod function;
mod inst;
mod layout;
mod listing;
mod parallel;
mod print;
mod reg;
mod regalloc;
mod select;
mod slack;

use ir::{Function, Result};

pub use encode::{Encoder, Fixup, FixupTarget};
pub use form::{FlagSet, Form, Kind, Role};
pub use function::{Area, Block, Data, DataId, FrameNeeds, Label, MachineFunction, TextId, Texts};
pub use inst::{Address, AddressMode, Arg, Base, Cond, Inputs, Inst};
pub use listing::{Item, Labels, Listing};
pub use reg::{Bank, PhysReg, Reg, RegSet, RegType};
pub use select::{BareCondition, CallKind, CallPlan, Part, Place, Selector};
pub use slack::Slack;

use crate::{Context, Native, Target, Virtual};
use select::Names;

pub(crate) const OPTIONAL_PASSES: &[(&str, &str)] = &[
    ("tail-calls", "jump to a callee that the IR marks `tail`"),
    ("extensions", "drop zero-extensions of values that are extended already"),
    ("flags", "keep conditions in the flags, and drop repeated compares"),
    ("slack", "pick forms by which operands and flags die, and drop dead code"),
    ("refine", "let a target without registers improve its code, as by joining loads"),
    ("homes", "allocate registers by a plan for each loop; without it, by regalloc2's Ion"),
    ("layout", "order blocks by frequency, and align loops"),
    ("merge", "let a target join neighbouring instructions, as two loads into a pair"),
];

pub fn compile<T: Native>(target: &T, func: &Function, cx: &Context) -> Result<Listing<T>> {
    let timings = &cx.options.timings;
    let mut machine = lower(target, func, cx, Names::Drop)?;
    T::before_allocation(&mut machine);
    timings.time("regalloc", || regalloc::run(target, &mut machine, cx.options));
    let order = timings.time("layout", || layout::run(&mut machine, cx.options.enables("layout")));
    timings.time("listing", || Listing::new(machine, &order, cx.options))
}

/// The function without block parameters, and its blocks in the order to write them in.
pub fn compile_virtual<T: Virtual>(
    target: &T,
    func: &Function,
    cx: &Context,
) -> Result<(MachineFunction<T::Encoding>, Vec<Label>)> {
    let timings = &cx.options.timings;
    let mut machine = lower(target, func, cx, Names::Keep)?;
    if cx.options.enables("refine") {
        timings.time("refine", || target.refine(&mut machine));
    }
    timings.time("copies", || copies::run::<T>(&mut machine));
    // The tool that reads the text lays the blocks out anew, so they keep the order that reads best.
    let order = timings.time("layout", || layout::run(&mut machine, false));
    Ok((machine, order.iter().map(|placed| placed.label).collect()))
}

/// The machine IR as the register allocator gets it.
pub fn dump<T: Target>(target: &T, func: &Function, cx: &Context) -> Result<String> {
    Ok(print::function(&lower(target, func, cx, Names::Drop)?, cx.module))
}

fn lower<T: Target>(target: &T, func: &Function, cx: &Context, names: Names) -> Result<MachineFunction<T::Encoding>> {
    let mut machine = cx.options.timings.time("select", || select::run(target, func, cx, names))?;
    let passes: [(_, fn(&T, &mut _)); 3] =
        [("extensions", extensions::run), ("flags", flags::run), ("slack", slack::run)];
    for (name, run) in passes.into_iter().filter(|(name, _)| cx.options.enables(name)) {
        cx.options.timings.time(name, || run(target, &mut machine));
    }
    Ok(machine)
}
