//! Before: a counted loop that fills or copies an array, or does nothing. After: `memset`, `memcpy`, or nothing.

use super::{Loop, keep_edge, natural_loops};
use crate::analysis::{Address, Aliases, Induction, Rounds, SimpleLoop};
use crate::canon::Subject;
use crate::canon::copy::Copier;
use crate::canon::diamond::is_safe_to_speculate;
use crate::edges::EdgeEdits;
use crate::{
    Access, BinOp, Builder, CastOp, Constant, Flags, FnAttrs, Function, Global, GlobalKind, InstId, Module, Op,
    Position, Signedness, Type, Value,
};

pub(in crate::canon) fn run(subject: &mut Subject) {
    let Some((loops, all)) = natural_loops(subject) else { return };
    let module = subject.module;
    let (func, cfg) = subject.with_cfg();
    let aliases = may_call_library(module, func).then(|| Aliases::new(module, func));
    let mut has_removed = false;
    for Loop { header, .. } in all.into_iter().filter(|of| loops.body(of.header).len() == 1) {
        let Some(simple) = SimpleLoop::new(func, cfg, &loops, header) else { continue };
        let Some(rounds) = simple.exit_test(func).and_then(|test| Rounds::of(func, &simple, test)) else { continue };
        aliases.iter().for_each(|aliases| _ = move_in_bulk(func, aliases, &simple, &rounds));
        if is_idle(func, &simple) {
            keep_edge(func, header, usize::from(func.successors(header)[0] == header));
            has_removed = true;
        }
    }
    if has_removed {
        EdgeEdits::default().finish(func);
        subject.forget_control_flow();
    }
}

/// Keeps the loops of a module that is the library itself. Any of its functions may be a helper of `memset`.
pub(in crate::canon) fn spare_library(module: &mut Module) {
    if module.globals.values().any(Global::is_bulk_routine) {
        for global in module.globals.values_mut().filter(|global| global.is_defined()) {
            if let GlobalKind::Function(declaration) = &mut global.kind {
                declaration.attrs |= FnAttrs::NOBUILTIN;
            }
        }
    }
}

/// Code that runs in lockstep has no library.
fn may_call_library(module: &Module, func: &Function) -> bool {
    !module.declaration(func.id).attrs.intersects(FnAttrs::NOBUILTIN | FnAttrs::CONVERGENT)
}

fn is_idle(func: &Function, simple: &SimpleLoop) -> bool {
    let is_private = |value| func.users(value).all(|user| func.block_of(user) == simple.header);
    func.insts_backwards(simple.header).skip(1).all(|inst| !func.must_run(inst) && func.results(inst).all(is_private))
}

/// Replaces a store that is all the loop does with memory, but for loading its value.
fn move_in_bulk(func: &mut Function, aliases: &Aliases, simple: &SimpleLoop, rounds: &Rounds) -> Option<()> {
    let is_access = |&inst: &InstId| func.op(inst) != Op::Phi && !is_safe_to_speculate(func, inst);
    let accesses: Vec<InstId> = func.insts_backwards(simple.header).skip(1).filter(is_access).collect();
    let (&store, rest) = accesses.split_first()?;
    let (Op::Store(access), &[value, to]) = (func.op(store), func.args(store)) else { return None };
    let size = Some(func.ty(value)).filter(|ty| ty.element_bits().is_multiple_of(8))?.store_size();
    (access.is_simple() && steps_by(func, simple, to) == Some(size.into())).then_some(())?;

    let (op, source) = match *rest {
        [] => (Op::MemSet(Access::aligned(access.align)), repeated_byte(func, simple, value)?),
        [load] if func.def_inst(value) == Some(load) => {
            let (Op::Load(read), &[from]) = (func.op(load), func.args(load)) else { return None };
            let [written, source] = [to, from].map(|pointer| aliases.location(func, pointer, None, None));
            let is_copy = read.is_simple() && steps_by(func, simple, from) == Some(size.into());
            (is_copy && !aliases.may_overlap(&written, &source)).then_some(())?;
            (Op::MemCopy(Access::aligned(access.align.min(read.align))), from)
        }
        _ => return None,
    };

    let entry = func.terminator(simple.entering);
    let [to, source] = in_first_round(func, simple, [to, source]);
    let build = &mut Builder::before(func, entry).folding();
    let repeats = rounds.build(build);
    // Zero rounds stand for as many as the type has values.
    let repeats = build.binary_imm(BinOp::Add, repeats, -1);
    let repeats = build.resize(repeats, Type::I64, Signedness::Unsigned);
    let count = build.binary_imm(BinOp::Add, repeats, 1);
    let length = build.binary_imm(BinOp::Mul, count, size);
    build.inst(op, &[to, source, length], &[], &[]);
    func.remove_inst(store);
    Some(())
}

/// How many bytes further the pointer is in each round.
fn steps_by(func: &Function, simple: &SimpleLoop, pointer: Value) -> Option<i64> {
    let address = Address::of(func, pointer);
    let step_of = |value| {
        let (narrow, signedness) = match func.expr(value) {
            Some((Op::Cast(CastOp::SExt), &[narrow])) => (narrow, Some(Signedness::Signed)),
            Some((Op::Cast(CastOp::ZExt), &[narrow])) => {
                let is_non_negative = func.flags(func.def_inst(value)?).contains(Flags::NNEG);
                (narrow, Some(if is_non_negative { Signedness::Signed } else { Signedness::Unsigned }))
            }
            _ => (value, None),
        };
        let keeps_order = |induction: &Induction| signedness.is_none_or(|it| induction.never_wraps(func, it));
        simple.induction(func, narrow).filter(keeps_order)?.constant_step(func)
    };
    let mut varying = address.values().filter(|&value| !simple.is_invariant(func, value));
    let (Some(only), None) = (varying.next(), varying.next()) else { return None };
    let stride = address.index.filter(|&(index, _)| index == only).map_or(1, |(_, stride)| stride);
    step_of(only)?.checked_mul(stride.into())
}

fn repeated_byte(func: &mut Function, simple: &SimpleLoop, value: Value) -> Option<Value> {
    let bytes = match func.as_constant(value) {
        Some(Constant::Int(bits)) => bits.to_le_bytes(),
        Some(Constant::Float(0)) => vec![0],
        _ => return (func.ty(value) == Type::I8 && simple.is_invariant(func, value)).then_some(value),
    };
    bytes.iter().all(|&byte| byte == bytes[0]).then(|| func.int(Type::I8, bytes[0].into()))
}

/// Computes, in front of the loop, values that depend on no load in it.
fn in_first_round<const N: usize>(func: &mut Function, simple: &SimpleLoop, values: [Value; N]) -> [Value; N] {
    let (mut copier, entry) = (Copier::new(None), Position::Before(func.terminator(simple.entering)));
    let starts = simple.inductions(func).into_iter().map(|induction| (induction.value, induction.start));
    copier.values.extend(starts);
    for inst in func.insts(simple.header).collect::<Vec<_>>() {
        let is_known = |arg: &Value| copier.values.contains_key(arg) || simple.is_invariant(func, *arg);
        if is_safe_to_speculate(func, inst) && func.args(inst).iter().all(is_known) {
            copier.inst(func, inst, entry);
        }
    }
    values.map(|value| copier.value(func, value))
}
