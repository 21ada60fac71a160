//! What a target supplies. All else in code generation is shared.

use ir::{InstId, Result, Signature, Signedness, Type, Value};

use crate::code::SymbolNames;
use crate::legality::Legality;
use crate::machine::{
    Address, Arg, CallKind, CallPlan, Cond, Encoder, FlagSet, Form, FrameNeeds, Inst, Item, Labels, Listing,
    MachineFunction, PhysReg, Reg, RegSet, RegType, Selector, Slack, Syntax,
};

/// Selection, for a target with or without physical registers.
pub trait Target: Legality + Sized + 'static {
    /// What a [`Form`] holds for the target's own encoder. It displays as the form's name.
    type Encoding: std::fmt::Display + 'static;

    /// Takes a block.
    const JUMP: &'static Form<Self::Encoding>;
    /// Emits nothing, but reads and defines whichever registers it is given.
    const MARKER: &'static Form<Self::Encoding>;

    /// Defines the function's parameters.
    fn enter(sel: &mut Selector<Self>) -> Result<()>;

    /// Emits an instruction of a legal function, and defines those of its results that are wanted. Phis, jumps,
    /// `freeze`, frame slots and the `Pack`s and `Unpack`s around calls do not come here.
    fn select(sel: &mut Selector<Self>, inst: InstId) -> Result<()>;

    /// Puts a constant in a register. Like the next, this leaves the flags alone.
    fn constant(sel: &mut Selector<Self>, value: Value) -> Reg;

    fn address_of(sel: &mut Selector<Self>, address: Address) -> Reg;

    /// The flags that a condition depends on.
    fn flags_tested(cond: Cond) -> FlagSet;

    /// Whether `cond` already has the outcome that `compare` would give it, after `writer` has computed `result`.
    fn leaves_same_flags(
        _writer: &Form<Self::Encoding>,
        _result: Reg,
        _compare: &Inst<Self::Encoding>,
        _cond: Cond,
    ) -> bool {
        false
    }

    /// An instruction with the same results that leaves the carry flag alone.
    fn sparing_carry(_inst: &Inst<Self::Encoding>) -> Option<Inst<Self::Encoding>> {
        None
    }

    /// How many low bits of the instruction's first result may be set.
    fn active_bits(&self, inst: &Inst<Self::Encoding>) -> u32;

    /// Gives the instruction a better form, if the slack allows one.
    fn relax(&self, _inst: &mut Inst<Self::Encoding>, _slack: Slack) {}
}

/// A target that writes text with virtual registers, for another tool to allocate.
pub trait Virtual: Target {
    fn copy(ty: RegType, to: Reg, from: Reg) -> Inst<Self::Encoding>;

    /// Improves the function while it is still in SSA form.
    fn refine(&self, machine: &mut MachineFunction<Self::Encoding>);
}

/// A target whose registers, frames and bytes are ours to choose.
pub trait Native: Target + Syntax {
    type Frame: Frame<Self::Encoding>;
    type Encoder: Encoder<Self::Encoding>;

    /// The registers that a call preserves.
    const CALLEE_SAVED: RegSet;

    /// What the start of a hot loop is padded to.
    const LOOP_ALIGN: ir::Align = ir::Align::at_least(16);

    fn allocatable(needs: &FrameNeeds) -> RegSet;

    /// The registers that a prologue must save if the function writes them.
    fn saved_by_frame(needs: &FrameNeeds) -> RegSet {
        Self::CALLEE_SAVED.without(needs.unsaved)
    }

    fn load(sel: &mut Selector<Self>, ty: Type, from: Address) -> Reg;

    fn store(sel: &mut Selector<Self>, ty: Type, value: Reg, to: Address);

    fn plan_call(sel: &Selector<Self>, signature: &Signature) -> CallPlan;

    /// Emits a call, given its fixed operands and results.
    fn call(sel: &mut Selector<Self>, callee: Value, kind: CallKind, plan: &CallPlan, fixed: &[Arg]);

    fn ret(sel: &mut Selector<Self>, fixed: &[Arg]);

    /// Extends a narrow integer as `zeroext` or `signext` promise.
    fn extend(sel: &mut Selector<Self>, value: Value, signedness: Signedness) -> Reg;

    /// Makes an `i1` of a register whose upper bits are arbitrary.
    fn to_boolean(sel: &mut Selector<Self>, reg: Reg) -> Reg;

    /// Copies many bytes without a call.
    fn copy_in_loop(sel: &mut Selector<Self>, to: Reg, from: Reg, size: u32);

    /// Puts a float on a register stack. Only a target that plans such a place needs this and the next.
    fn push_stacked(_: &mut Selector<Self>, _: Type, _value: Reg) {
        unreachable!("the target has no register stack")
    }

    fn pop_stacked(_: &mut Selector<Self>, _: Type) -> Reg {
        unreachable!("the target has no register stack")
    }

    /// Copies a whole register to or from another or a spill slot, and leaves the flags alone.
    fn copy(to: Arg, from: Arg) -> Inst<Self::Encoding>;

    /// What must come first at a place that is reached indirectly, if branch targets are protected.
    fn mark(arrival: Arrival) -> Inst<Self::Encoding>;

    /// The last change to a function whose registers are virtual.
    fn before_allocation(_: &mut MachineFunction<Self::Encoding>) {}

    /// The last change to a function's real instructions, which are in their final order.
    fn finish(_: &mut Vec<Item<Self::Encoding>>, _: &mut Labels, _: &crate::Options) {}

    /// Writes the lines of a function's instructions; [`Listing::write_assembly`] supplies all others.
    fn printer<'a>(
        listing: &'a Listing<Self>,
        names: &'a dyn SymbolNames,
    ) -> impl FnMut(&Inst<Self::Encoding>, &mut String);
}

#[derive(Clone, Copy)]
pub enum Arrival {
    Call,
    Jump,
}

/// A function's frame, laid out after register allocation.
pub trait Frame<E> {
    /// `saved` are the callee-saved registers that the function writes.
    fn new(needs: &FrameNeeds, saved: RegSet) -> Self;

    /// An area's address, as a register and an offset.
    fn locate(&self, area: crate::machine::Area) -> (PhysReg, i32);

    fn prologue(&self, out: &mut Vec<Item<E>>, labels: &mut Labels);

    fn epilogue(&self, out: &mut Vec<Item<E>>);

    /// Appends an allocated instruction; for a pseudo-instruction, the real ones that it stands for.
    fn expand(&self, inst: Inst<E>, out: &mut Vec<Item<E>>, labels: &mut Labels);
}
