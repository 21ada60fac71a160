//! NVIDIA's PTX: text with virtual registers, which `ptxas` or the driver compiles further.
//!
//! An `i1` is a predicate. An `i8` or `i16` has arbitrary bits above it in a 32-bit register. Vectors are taken apart,
//! and [`vectorize`] puts their loads and stores together again.

mod allocas;
mod byval;
mod class;
mod forms;
mod gpu;
mod inline_carry;
mod legality;
mod libdevice;
mod select;
mod space;
mod text;
mod vectorize;

use std::sync::LazyLock;

use ir::{Align, Function, InstId, Result, Value};
use isel::cost::CostTable;
use isel::machine::{Address, Arg, Cond, FlagSet, Reg, RegType};
use isel::{Target, Virtual};

use class::Class;
pub use gpu::{Gpu, GpuRequest};
pub use libdevice::specialize;
pub(crate) use text::{function_text, module_text, traced_text};

type Form = isel::machine::Form<forms::Encoding>;
type Inst = isel::machine::Inst<forms::Encoding>;
type MachineFunction = isel::machine::MachineFunction<forms::Encoding>;
type Selector<'a> = isel::machine::Selector<'a, Ptx>;

/// Of the local array that holds a function's static allocas. It is that of the widest access.
const DEPOT_ALIGN: Align = Align::at_least(16);

#[derive(Clone, Copy)]
pub struct Ptx {
    pub gpu: Gpu,
}

/// Read on first use. The GPUs up to `sm_103` take as many instructions as `sm_90`, or nearly.
pub fn built_in_costs(gpu: Gpu) -> &'static CostTable {
    static SM_90: LazyLock<CostTable> = LazyLock::new(|| CostTable::built_in(include_str!("costs/sm_90.toml")));
    static SM_120: LazyLock<CostTable> = LazyLock::new(|| CostTable::built_in(include_str!("costs/sm_120.toml")));
    if gpu.capability < 120 { &SM_90 } else { &SM_120 }
}

/// Runs before the IR passes.
pub(crate) fn prepare(module: &ir::Module, func: &mut Function) -> Result<()> {
    refuse_runtime_calls(func)?;
    if let Some(call) = func.all_insts().find(|&inst| func.call_attrs(inst).contains(ir::FnAttrs::RETURNS_TWICE)) {
        return Err(text::inexpressible(func.loc(call), "a call that returns twice"));
    }
    allocas::make_generic(func);
    byval::place_params(func, module.globals[func.id].kernel().is_some())
}

/// The parser reads some intrinsics as calls of a library, which a GPU lacks.
fn refuse_runtime_calls(func: &Function) -> Result<()> {
    for (value, constant) in func.constants_in_use() {
        if let (ir::Constant::Address(ir::Symbol::Runtime(callee), _), Some(call)) =
            (constant, func.users(value).next())
        {
            return Err(text::inexpressible(func.loc(call), format_args!("a call of `{}`", callee.name())));
        }
    }
    Ok(())
}

impl Target for Ptx {
    type Encoding = forms::Encoding;

    const JUMP: &'static Form = &forms::BRA;
    const MARKER: &'static Form = &forms::MARKER;

    fn enter(sel: &mut Selector) -> Result<()> {
        select::calls::receive_params(sel)
    }

    fn select(sel: &mut Selector, inst: InstId) -> Result<()> {
        select::instruction(sel, inst)
    }

    fn constant(sel: &mut Selector, value: Value) -> Reg {
        select::operand::constant(sel, value)
    }

    fn address_of(sel: &mut Selector, address: Address) -> Reg {
        select::address::generic(sel, space::Space::Local, address)
    }

    fn flags_tested(_: Cond) -> FlagSet {
        FlagSet::CARRY
    }

    fn active_bits(&self, inst: &Inst) -> u32 {
        match inst.args[..] {
            [_, _, _, _, Arg::Imm(bits), ..] if forms::LOAD.has(inst.form) => bits as u32,
            _ => u64::BITS,
        }
    }
}

impl Virtual for Ptx {
    fn copy(ty: RegType, to: Reg, from: Reg) -> Inst {
        Inst::new(forms::MOV.in_class(Class::of(ty)), (Arg::Def(to), from))
    }

    fn refine(&self, machine: &mut MachineFunction) {
        vectorize::run(machine);
    }
}
