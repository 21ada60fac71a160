//! AArch64 under AAPCS64, for ELF systems.
//!
//! An integer narrower than its register has arbitrary bits above it, and arithmetic on `i8` and `i16` is done in 32
//! bits. An `i1` is 0 or 1 in its low 32 bits. Floats of every format and vectors live in the V registers.
//!
//! Selection may give a load or store any offset or symbol, and a constant any value. `expand` makes real instructions
//! of those once the frame is known, `merge` joins neighbours, and `far_branches` lengthens what is out of range.

#[macro_use]
mod declare;

mod abi;
mod encoding;
mod exclusive;
mod expand;
mod facts;
mod far_branches;
mod features;
mod forms;
mod frame;
mod immediates;
mod inline_asm;
mod legality;
mod merge;
mod operand;
mod regs;
mod select;
#[cfg(test)]
mod tests;
mod text;

use std::fmt::Write;
use std::sync::LazyLock;

use ir::{Align, InstId, Result, Signature, Signedness, Type, Value};
use isel::code::SymbolNames;
use isel::cost::CostTable;
use isel::machine::{
    Address, Arg, Bank, CallKind, CallPlan, Cond, FlagSet, FrameNeeds, Listing, MachineFunction, Reg, RegSet,
};
use isel::{Arrival, Native, Options, Target};

pub(crate) use encoding::patch;
pub use features::{FeatureRequest, Features};

use crate::RelocationModel;

type Form = isel::machine::Form<encoding::Encoding>;
type Inst = isel::machine::Inst<encoding::Encoding>;
type Item = isel::machine::Item<encoding::Encoding>;
type Selector<'a> = isel::machine::Selector<'a, AArch64>;

#[derive(Clone, Copy)]
pub struct AArch64 {
    features: Features,
    relocation: RelocationModel,
}

impl AArch64 {
    pub fn new(features: Features, relocation: RelocationModel) -> Self {
        Self { features, relocation }
    }

    fn has(&self, features: Features) -> bool {
        self.features.contains(features)
    }
}

pub static COSTS: LazyLock<CostTable> = LazyLock::new(|| CostTable::built_in(include_str!("costs.toml")));

/// The name of each form that selection can give, as `--emit=mir` prints it.
pub fn form_names() -> impl Iterator<Item = String> {
    forms::selected().map(Form::name)
}

impl Target for AArch64 {
    type Encoding = encoding::Encoding;

    const JUMP: &'static Form = &forms::B;
    const MARKER: &'static Form = &forms::MARKER;

    fn enter(sel: &mut Selector) -> Result<()> {
        sel.receive_params()
    }

    fn select(sel: &mut Selector, inst: InstId) -> Result<()> {
        select::instruction(sel, inst)
    }

    fn constant(sel: &mut Selector, value: Value) -> Reg {
        select::constant(sel, value)
    }

    fn address_of(sel: &mut Selector, address: Address) -> Reg {
        sel.emit(&forms::ADDRESS_OF, (address,))
    }

    fn flags_tested(cond: Cond) -> FlagSet {
        regs::cc::flags_tested(cond)
    }

    fn active_bits(&self, inst: &Inst) -> u32 {
        facts::active_bits(inst)
    }
}

impl Native for AArch64 {
    type Frame = frame::Frame;
    type Encoder = encoding::Encoder;

    const CALLEE_SAVED: RegSet = regs::CALLEE_SAVED;
    /// No instruction straddles a line of the cache, and padding would cost a fiftieth of the code.
    const LOOP_ALIGN: Align = Align::ONE;

    /// A leaf that makes no frame record still leaves its caller's in the frame pointer.
    fn allocatable(needs: &FrameNeeds) -> RegSet {
        let reserved: &[_] = if needs.reserves_frame_pointer(frame::STACK_ALIGN) { &[regs::FP] } else { &[] };
        regs::ALLOCATABLE.without(RegSet::of(reserved))
    }

    fn load(sel: &mut Selector, ty: Type, from: Address) -> Reg {
        select::load_from(sel, ty, from)
    }

    fn store(sel: &mut Selector, ty: Type, value: Reg, to: Address) {
        sel.effect(select::store_form(ty), (value, to));
    }

    fn plan_call(sel: &Selector, signature: &Signature) -> CallPlan {
        abi::plan(sel.target, signature)
    }

    fn call(sel: &mut Selector, callee: Value, kind: CallKind, _: &CallPlan, fixed: &[Arg]) {
        select::call(sel, callee, kind, fixed);
    }

    fn ret(sel: &mut Selector, fixed: &[Arg]) {
        sel.effect(&forms::RET, fixed);
    }

    fn extend(sel: &mut Selector, value: Value, signedness: Signedness) -> Reg {
        select::extend(sel, value, Type::I32, signedness)
    }

    fn to_boolean(sel: &mut Selector, reg: Reg) -> Reg {
        sel.emit(&forms::LOW_BIT, (reg,))
    }

    fn copy_in_loop(sel: &mut Selector, to: Reg, from: Reg, size: u32) {
        let size = select::integer(sel, size.into());
        sel.effect(&forms::COPY_BYTES, (to, from, size));
    }

    fn copy(to: Arg, from: Arg) -> Inst {
        match (encoding::bank(to), encoding::bank(from)) {
            (Some(Bank::Int), Some(_)) => Inst::new(&forms::MOV, (to, from)),
            (Some(Bank::Float), Some(_)) => Inst::new(&forms::MOV_VECTOR, (to, from)),
            (Some(Bank::Int), None) => Inst::new(forms::LOAD.of(Type::I64), (to, from)),
            (Some(Bank::Float), None) => Inst::new(forms::LOAD_FLOAT.of(Type::F128), (to, from)),
            (None, Some(Bank::Int)) => Inst::new(forms::STORE.of(Type::I64), (from, to)),
            (None, _) => Inst::new(forms::STORE_FLOAT.of(Type::F128), (from, to)),
        }
    }

    fn mark(arrival: Arrival) -> Inst {
        Inst::new(&forms::HINT, (if let Arrival::Call = arrival { regs::hint::BTI_C } else { regs::hint::BTI_J },))
    }

    fn before_allocation(machine: &mut MachineFunction<Self::Encoding>) {
        facts::keep_wide_values_from_calls(machine);
    }

    fn finish(items: &mut Vec<Item>, labels: &mut isel::machine::Labels, options: &Options) {
        if options.enables("merge") {
            merge::run(items);
        }
        far_branches::run(items, labels);
    }

    fn printer<'a>(listing: &'a Listing<Self>, names: &'a dyn SymbolNames) -> impl FnMut(&Inst, &mut String) {
        move |inst, text| _ = write!(text, "{}", text::Line { listing, names, inst })
    }
}
