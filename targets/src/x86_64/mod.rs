//! x86-64 under the System V ABI.
//!
//! An integer narrower than its register has arbitrary bits above it, and arithmetic on `i8` and `i16` is done in 32
//! bits. An `i1` is 0 or 1 in its low byte. Floats of every format and vectors live in XMM registers.

mod abi;
mod encoding;
mod features;
mod forms;
mod frame;
mod inline_asm;
mod legality;
mod regs;
mod relax;
mod select;
#[cfg(test)]
mod tests;
mod text;

use std::sync::LazyLock;

use ir::{InstId, Result, Signature, Signedness, Type, Value};
use isel::code::SymbolNames;
use isel::cost::CostTable;
use isel::machine::{Address, Arg, Bank, CallKind, CallPlan, Cond, FlagSet, FrameNeeds, Listing, Reg, RegSet, Slack};
use isel::{Native, Target};

pub use features::{FeatureRequest, Features};

use crate::RelocationModel;

type Form = isel::machine::Form<encoding::Encoding>;
type Inst = isel::machine::Inst<encoding::Encoding>;
type Item = isel::machine::Item<encoding::Encoding>;
type Selector<'a> = isel::machine::Selector<'a, X86_64>;

#[derive(Clone, Copy)]
pub struct X86_64 {
    features: Features,
    relocation: RelocationModel,
}

impl X86_64 {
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

impl Target for X86_64 {
    type Encoding = encoding::Encoding;

    const JUMP: &'static Form = &forms::JMP;
    const MARKER: &'static Form = &forms::MARKER;

    fn enter(sel: &mut Selector) -> Result<()> {
        abi::refuse_ymm_arguments(sel)?;
        sel.receive_params()
    }

    fn select(sel: &mut Selector, inst: InstId) -> Result<()> {
        select::instruction(sel, inst)
    }

    fn constant(sel: &mut Selector, value: Value) -> Reg {
        select::constant(sel, value)
    }

    fn address_of(sel: &mut Selector, address: Address) -> Reg {
        sel.emit(forms::LEA.of(Type::PTR), (address,))
    }

    fn flags_tested(cond: Cond) -> FlagSet {
        regs::cc::flags_tested(cond)
    }

    fn leaves_same_flags(writer: &Form, result: Reg, compare: &Inst, cond: Cond) -> bool {
        relax::leaves_same_flags(writer, result, compare, cond)
    }

    fn sparing_carry(inst: &Inst) -> Option<Inst> {
        relax::sparing_carry(inst)
    }

    fn active_bits(&self, inst: &Inst) -> u32 {
        relax::active_bits(self, inst)
    }

    fn relax(&self, inst: &mut Inst, slack: Slack) {
        relax::relax(inst, slack);
    }
}

impl Native for X86_64 {
    type Frame = frame::Frame;
    type Encoder = encoding::Encoder;

    const CALLEE_SAVED: RegSet = regs::CALLEE_SAVED;

    fn allocatable(needs: &FrameNeeds) -> RegSet {
        let reserved: &[_] =
            if needs.reserves_frame_pointer(frame::STACK_ALIGN) { &[regs::RSP, regs::RBP] } else { &[regs::RSP] };
        regs::ALL.without(RegSet::of(reserved))
    }

    fn load(sel: &mut Selector, ty: Type, from: Address) -> Reg {
        select::load_from(sel, ty, from)
    }

    fn store(sel: &mut Selector, ty: Type, value: Reg, to: Address) {
        select::store_to(sel, ty, value, to);
    }

    fn plan_call(sel: &Selector, signature: &Signature) -> CallPlan {
        abi::plan(sel.target, signature)
    }

    fn call(sel: &mut Selector, callee: Value, kind: CallKind, plan: &CallPlan, fixed: &[Arg]) {
        select::call(sel, callee, kind, plan, fixed);
    }

    fn ret(sel: &mut Selector, fixed: &[Arg]) {
        sel.effect(&forms::RET, fixed);
    }

    fn extend(sel: &mut Selector, value: Value, signedness: Signedness) -> Reg {
        select::extend(sel, value, Type::I32, signedness)
    }

    fn to_boolean(sel: &mut Selector, reg: Reg) -> Reg {
        select::low_bit(sel, reg)
    }

    fn copy_in_loop(sel: &mut Selector, to: Reg, from: Reg, size: u32) {
        let size = select::integer(sel, size.into());
        sel.effect(&forms::REP_MOVSB, (to, from, size));
    }

    fn push_stacked(sel: &mut Selector, ty: Type, value: Reg) {
        select::x87::push(sel, ty, value);
    }

    fn pop_stacked(sel: &mut Selector, ty: Type) -> Reg {
        select::x87::pop(sel, ty)
    }

    fn copy(to: Arg, from: Arg) -> Inst {
        let bank = |arg| match arg {
            Arg::Def(reg) | Arg::Use(reg) => reg.physical().map(|reg| reg.bank()),
            _ => None,
        };
        let form = match (bank(to), bank(from)) {
            (Some(Bank::Int), _) => &forms::MOV64,
            (Some(Bank::Float), _) => &forms::MOVAPS,
            (None, Some(Bank::Int)) => forms::STORE.of(Type::I64),
            (None, _) => &forms::STORE_MOVUPS,
        };
        Inst::new(form, (to, from))
    }

    fn mark(_: isel::Arrival) -> Inst {
        Inst::new(&forms::ENDBR, ())
    }

    fn printer<'a>(listing: &'a Listing<Self>, names: &'a dyn SymbolNames) -> impl FnMut(&Inst, &mut String) {
        let mut printer = text::Printer::new(listing, names);
        move |inst, text| printer.print(inst, text)
    }
}
