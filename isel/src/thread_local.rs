//! How code finds a thread-local variable: the choice among the models of Drepper's "ELF Handling For Thread-Local
//! Storage".
//!
//! Where the variable lies at a fixed distance from the thread pointer, its address stays a constant, which the target
//! makes anew at each use. Otherwise finding it is a call, and [`make_lookups`] gives that an instruction of its own.

use ir::{
    Builder, CallSite, Constant, FnAttrs, Function, InstId, Intrinsic, Linkage, Module, Op, Result, RuntimeFn,
    Signature, Symbol, TlsModel, Value,
};
use rustc_hash::FxHashMap;

use crate::Context;
use crate::code::Via;

/// The cheapest way to the symbol that is sure to work, or `None` if it is not thread-local.
pub fn via(module: &Module, symbol: Symbol) -> Option<Via> {
    let Symbol::Global(id) = symbol else { return None };
    let global = &module.globals[id];
    let model = module.thread_local_model(id).filter(|_| !module.emulates_thread_locals)?;
    let is_here = global.is_defined() || global.is_dso_local() && global.linkage != Linkage::AvailableExternally;
    Some(match model {
        TlsModel::LocalExec => Via::TlsOffset,
        _ if module.is_for_executable && is_here => Via::TlsOffset,
        TlsModel::InitialExec => Via::TlsGot,
        _ if module.is_for_executable => Via::TlsGot,
        TlsModel::GeneralDynamic | TlsModel::LocalDynamic => Via::TlsDynamic,
    })
}

/// Afterwards, only [`Intrinsic::ThreadLocalAddress`] names a variable that is reached by [`Via::TlsDynamic`]. A block
/// looks each one up once. In a module that emulates them, a plain call does that for all.
pub fn make_lookups(func: &mut Function, cx: &Context) -> Result<()> {
    let module = cx.module;
    let is_dynamic = |symbol| match symbol {
        Symbol::Global(id) if module.emulates_thread_locals => module.thread_local_model(id).is_some(),
        _ => via(module, symbol) == Some(Via::TlsDynamic),
    };
    if !cx.target.has_libraries() || !func.referenced_globals().any(|(id, _)| is_dynamic(Symbol::Global(id))) {
        return Ok(());
    }
    let mut found = FxHashMap::default();
    for (user, index, place) in operands_in_order(func) {
        let Some(&Constant::Address(symbol, offset)) = func.as_constant(func.args(user)[index]) else { continue };
        if is_dynamic(symbol) {
            let mut build = Builder::before(func, place.before);
            let address = *found.entry((symbol, place.stretch)).or_insert_with(|| look_up(&mut build, module, symbol));
            let address = build.offset(address, offset);
            func.set_arg(user, index, address);
        }
    }
    Ok(())
}

fn look_up(build: &mut Builder, module: &Module, symbol: Symbol) -> Value {
    let variable = build.address_of(symbol);
    if module.emulates_thread_locals {
        let (callee, ty) = (build.address_of(Symbol::Runtime(RuntimeFn::FIND_THREAD_LOCAL)), build.ty(variable));
        let site = CallSite { attrs: FnAttrs::NOUNWIND, ..CallSite::new(Signature::new([ty], ty)) };
        return build.call(site, callee, &[variable]).at(0);
    }
    build.value(Op::Intrinsic(Intrinsic::ThreadLocalAddress), &[variable], build.ty(variable))
}

/// Where an operand is needed.
#[derive(Clone, Copy)]
struct Place {
    before: InstId,
    /// The end of the block, or else the next call that returns twice, across which no value may live.
    stretch: InstId,
}

/// Each operand, as its user and its index. Those of phis come last, since they are needed at the ends of blocks.
fn operands_in_order(func: &Function) -> Vec<(InstId, usize, Place)> {
    let returns_twice = |inst| func.call_attrs(inst).contains(FnAttrs::RETURNS_TWICE);
    let (mut operands, mut of_phis) = (Vec::new(), Vec::new());
    for block in func.blocks() {
        let mut stretch = func.terminator(block);
        for inst in func.insts_backwards(block) {
            if func.op(inst) == Op::Phi {
                let ends = func.targets(inst).iter().map(|&from| func.terminator(from));
                of_phis.extend(ends.enumerate().map(|(index, end)| (inst, index, Place { before: end, stretch: end })));
                continue;
            }
            stretch = if returns_twice(inst) { inst } else { stretch };
            operands.extend((0..func.args(inst).len()).map(|index| (inst, index, Place { before: inst, stretch })));
        }
    }
    operands.into_iter().rev().chain(of_phis).collect()
}
