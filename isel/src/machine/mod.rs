//! Machine IR, and the way from a legal function to its bytes or text.
//!
//! ```text
//! select → extensions → sink → flags → slack
//!   → constants → regalloc → frameless → edge_moves → layout → listing → encode | assembly
//!   → copies → layout, for a target without physical registers
//! ```
//!
//! One [`Inst`] type serves throughout: its registers are virtual and in SSA form until `regalloc`, and physical after.

mod assembly;
mod constants;
mod copies;
mod edge_moves;
mod encode;
mod extensions;
mod flags;
mod form;
mod frameless;
mod function;
mod inst;
mod jumps;
mod layout;
mod lines;
mod listing;
mod parallel;
mod print;
mod reg;
mod regalloc;
mod select;
mod sink;
mod slack;
mod statement;

use ir::debug::Frames;
use ir::{Function, Result};

pub use encode::{Encoder, Fixup, FixupTarget};
pub use form::{FlagSet, Form, Kind, Role};
pub use function::{Area, Block, Data, DataId, FrameNeeds, Framing, Label, MachineFunction, TextId, Texts};
pub use inst::{Address, AddressMode, Arg, Base, Cond, Inputs, Inst};
pub use lines::{Lines, Row, RowId};
pub use listing::{Item, Labels, Listing};
pub use reg::{Bank, PhysReg, Reg, RegSet, RegType};
pub use select::{BareCondition, BytePicks, CallKind, CallPlan, Part, Place, Selector};
pub use slack::Slack;
pub use statement::{Choice, Operand, Statement, Syntax};

use crate::{Context, Native, Target, Virtual};
use select::Names;

pub(crate) const OPTIONAL_PASSES: &[(&str, &str)] = &[
    ("tail-calls", "jump to a callee that the IR marks `tail`"),
    ("extensions", "drop zero-extensions of values that are extended already"),
    ("sink", "compute a value in the block that needs it"),
    ("flags", "keep conditions in the flags, and drop repeated compares"),
    ("slack", "pick forms by which operands and flags die, and drop dead code"),
    ("refine", "let a target without registers improve its code, as by joining loads"),
    ("constants", "share constants and addresses, and make them before a loop"),
    ("homes", "allocate registers by a plan for each loop; without it, by regalloc2's Ion"),
    ("shrink-wrap", "build the frame only on the paths that need it"),
    ("hoist-moves", "put the moves of an edge before its branch"),
    ("layout", "order blocks by frequency, and align loops"),
    ("merge", "let a target join neighbouring instructions, as two loads into a pair"),
];

pub fn compile<T: Native>(target: &T, func: &Function, cx: &Context) -> Result<Listing<T>> {
    let timings = &cx.options.timings;
    let mut machine = lower(target, func, cx, Names::Drop, sink::run)?;
    if cx.options.enables("homes") {
        optional(cx, "constants", || constants::run(&mut machine));
    }
    T::before_allocation(&mut machine);
    timings.time("regalloc", || regalloc::run(target, &mut machine, cx.options));
    let scratch = T::allocatable(&machine.frame).without(T::saved_by_frame(&machine.frame));
    // Only `slack` finds all the blocks that read flags from before, which a prologue would overwrite.
    if cx.options.enables("slack") {
        optional(cx, "shrink-wrap", || frameless::apply(&mut machine, scratch));
    }
    optional(cx, "hoist-moves", || edge_moves::hoist::<T>(&mut machine));
    let lay_out = if cx.options.enables("layout") { layout::by_frequency } else { layout::plain };
    let order = timings.time("layout", || lay_out(&mut machine));
    timings.time("listing", || Listing::new(machine, &order, Frames::of(cx.module, func), cx.options))
}

/// The function without block parameters, and its blocks in the order to write them in.
pub fn compile_virtual<T: Virtual>(
    target: &T,
    func: &Function,
    cx: &Context,
) -> Result<(MachineFunction<T::Encoding>, Vec<Label>)> {
    let timings = &cx.options.timings;
    // The tool that reads the text moves code as it sees fit, and lays the blocks out anew.
    let mut machine = lower(target, func, cx, Names::Keep, |_, _| ())?;
    optional(cx, "refine", || target.refine(&mut machine));
    timings.time("copies", || copies::run::<T>(&mut machine));
    let order = timings.time("layout", || layout::plain(&mut machine));
    Ok((machine, order.iter().map(|placed| placed.label).collect()))
}

/// The machine IR as the register allocator gets it.
pub fn dump<T: Target>(target: &T, func: &Function, cx: &Context) -> Result<String> {
    Ok(print::function(&lower(target, func, cx, Names::Drop, sink::run)?, cx.module))
}

fn lower<T: Target>(
    target: &T,
    func: &Function,
    cx: &Context,
    names: Names,
    move_code: fn(&T, &mut MachineFunction<T::Encoding>),
) -> Result<MachineFunction<T::Encoding>> {
    let mut machine = cx.options.timings.time("select", || select::run(target, func, cx, names))?;
    optional(cx, "extensions", || extensions::run(target, &mut machine));
    optional(cx, "sink", || move_code(target, &mut machine));
    optional(cx, "flags", || flags::run(target, &mut machine));
    optional(cx, "slack", || slack::run(target, &mut machine));
    Ok(machine)
}

fn optional(cx: &Context, name: &'static str, run: impl FnOnce()) {
    if cx.options.enables(name) {
        cx.options.timings.time(name, run);
    }
}
