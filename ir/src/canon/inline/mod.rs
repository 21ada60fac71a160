//! Before: a call of a finished function. After: a copy of its body, where that is small or the only one needed.

mod callee;
mod pads;
mod splice;

pub(super) use callee::{Callee, Callees};
pub(super) use splice::move_to_top;

use super::copy::BodyCopy;
use super::{Signs, Subject};
use crate::analysis::{Address, Frequencies, Loops, Probabilities, Root};
use crate::unwinding::{self, Unwinders};
use crate::{
    Align, Builder, CastOp, Constant, FnAttrs, Function, InstId, Intrinsic, Layout, Loc, Module, Op, Tail, Type, Value,
    ValueList,
};

/// How much larger than its call a body may be, by [`size_of`].
const COLD_LIMIT: usize = 8;
const PLAIN_LIMIT: usize = 45;
const HINTED_LIMIT: usize = 65;
const HOT_LIMIT: usize = 90;
/// The callee then goes, so this only keeps functions at a size at which registers are allocated well.
const SOLE_CALL_LIMIT: usize = 600;
/// A loop pays for its call, and is better off with all registers to itself.
const SOLE_LOOP_LIMIT: usize = 250;
/// No larger body is searched for what would fold away.
const MAX_TRIAL_SIZE: usize = 3000;
/// So many instructions have a size of at least one, or a body of free ones could double at each level of calls.
const MAX_INSTS_PER_SIZE: usize = 8;
/// How often a call runs for each of its caller's.
const COLD_FREQUENCY: f32 = 0.02;
const HOT_FREQUENCY: f32 = 4.0;
/// What a caller may grow by, besides its own size. Past the second figure, even `alwaysinline` is refused.
const MAX_GROWTH: usize = 10_000;
const MAX_FORCED_GROWTH: usize = 250_000;
/// A larger frame is not forced on a caller that may recurse, or that seldom makes the call.
const MAX_FRAME_BYTES: u64 = 1024;
/// How many times inlining may reveal the callee of another call.
const MAX_DEPTH: u8 = 8;

struct Site {
    call: InstId,
    frequency: f32,
    depth: u8,
}

pub(super) fn run(subject: &mut Subject) {
    inline_calls(subject, FnAttrs::empty());
}

/// A function that is `alwaysinline` may have no symbol to call, so this runs even where nothing else does.
pub(super) fn run_forced(subject: &mut Subject) {
    inline_calls(subject, FnAttrs::ALWAYSINLINE);
}

fn inline_calls(subject: &mut Subject, required: FnAttrs) {
    let (module, callees) = (subject.module, subject.callees);
    let mut sites = sites(subject, required);
    let func = &mut *subject.func;
    let mut unwinders = Unwinders::default();
    if !sites.is_empty() {
        unwinders = unwinding::unwinders(func);
        // Splitting the entry block must leave the slots in it.
        let slots: Vec<_> = func.insts(func.entry()).filter(|&inst| func.slot_size(inst).is_some()).collect();
        move_to_top(func, &slots);
    }
    let (start, mut has_inlined) = (func.inst_bound(), false);
    // The last call of a block goes first, so that no instruction is moved twice when blocks are split.
    while let Some(site) = sites.pop() {
        let Some((callee, attrs)) = callee_of(module, callees, func, site.call) else { continue };
        let growth = func.inst_bound() - start;
        let is_wanted = match attrs.contains(FnAttrs::ALWAYSINLINE) {
            true => growth + callee.func.inst_bound() < MAX_FORCED_GROWTH,
            false => required.is_empty() && growth < MAX_GROWTH + start && pays(func, &site, callee, callees, attrs),
        };
        if is_wanted {
            let passes_function = func.args(site.call)[1..].iter().any(|&arg| func.as_global(arg).is_some());
            // The body takes over the pad of an `invoke`, which must then be its own.
            if let Some((pad, invokes)) =
                func.targets(site.call).get(1).and_then(|pad| unwinders.swap_remove_entry(pad))
            {
                unwinding::separate_pads(func, pad, &invokes);
            }
            func.personality = func.personality.or(callee.personality(module));
            let calls = splice::replace_call(func, site.call, callee);
            for &call in &calls {
                func.targets(call).get(1).inspect(|&&pad| unwinders.entry(pad).or_default().push(call));
            }
            if passes_function && site.depth < MAX_DEPTH {
                sites.extend(calls.into_iter().map(|call| Site { call, depth: site.depth + 1, ..site }));
            }
            has_inlined = true;
        }
    }
    if has_inlined {
        // A callee may not return, for these arguments or for any.
        crate::edges::EdgeEdits::default().finish(func);
        subject.forget_control_flow();
        subject.signs |= Signs::INLINED;
    }
}

fn sites(subject: &mut Subject, required: FnAttrs) -> Vec<Site> {
    let (module, callees, func) = (subject.module, subject.callees, &*subject.func);
    let is_candidate =
        |&inst: &InstId| callee_of(module, callees, func, inst).is_some_and(|it| it.1.contains(required));
    let calls: Vec<InstId> = func.all_insts().filter(is_candidate).collect();
    if calls.is_empty() {
        return Vec::new();
    }
    let (func, cfg) = subject.with_cfg();
    let loops = Loops::new(cfg);
    let frequencies = Frequencies::new(cfg, &loops, &Probabilities::new(func, cfg, &loops));
    calls.into_iter().map(|call| Site { call, frequency: frequencies.of(func.block_of(call)), depth: 0 }).collect()
}

/// The body that may take the place of a call, and the attributes of both.
fn callee_of<'c>(
    module: &Module,
    callees: &'c Callees,
    func: &Function,
    call: InstId,
) -> Option<(&'c Callee, FnAttrs)> {
    let (Op::Call(site) | Op::Invoke(site)) = func.op(call) else { return None };
    let (site, callee) = (&func.calls[site], callees.get(func.as_global(func.args(call)[0])?)?);
    let attrs = site.attrs | module.declaration(callee.func.id).attrs;
    let is_allowed = attrs.contains(FnAttrs::ALWAYSINLINE)
        || !attrs.intersects(FnAttrs::NOINLINE | FnAttrs::OPTNONE) && callee.is_safe_in(module, func.id);
    let may_be_copied = || !callee.facts().is_unique || callees.sole_caller(callee.func.id) == Some(func.id);
    // A forced callee that is defined elsewhere may have no symbol to call.
    let is_only_inline = attrs.contains(FnAttrs::ALWAYSINLINE) && !module.globals[callee.func.id].is_defined();
    let fits = || callee.fits(module, func, site) && (is_only_inline || !callee.confuses_filters(func, call));
    (is_allowed && site.tail != Tail::Must && fits() && may_be_copied()).then_some((callee, attrs))
}

fn pays(func: &Function, site: &Site, callee: &Callee, callees: &Callees, attrs: FnAttrs) -> bool {
    let facts = callee.facts();
    let is_cold = attrs.contains(FnAttrs::COLD) || site.frequency < COLD_FREQUENCY;
    let is_sole_call = callees.sole_caller(callee.func.id) == Some(func.id);
    let limit = match () {
        _ if facts.needs_own_frame || facts.frame_bytes > MAX_FRAME_BYTES => return false,
        _ if is_sole_call && facts.has_loop => SOLE_LOOP_LIMIT,
        _ if is_sole_call => SOLE_CALL_LIMIT,
        _ if is_cold => COLD_LIMIT,
        _ if site.frequency >= HOT_FREQUENCY => HOT_LIMIT,
        _ if attrs.contains(FnAttrs::INLINEHINT) => HINTED_LIMIT,
        _ => PLAIN_LIMIT,
    };
    // Straight-line code merges with the caller's block, where most is gained.
    let limit = if facts.is_one_block && !is_cold { limit + limit / 2 } else { limit };
    let limit = limit + size_of(func, site.call);
    facts.size <= limit || facts.size <= MAX_TRIAL_SIZE && shrinks_to(func, site.call, callee, limit)
}

/// Copies the callee into a scratch function, to see what the call's constants and stack objects leave of it.
fn shrinks_to(func: &Function, call: InstId, callee: &Callee, limit: usize) -> bool {
    let args = &func.args(call)[1..];
    if !args.iter().any(|&arg| func.as_constant(arg).is_some() || is_on_stack(func, arg)) {
        return false;
    }
    let mut scratch = Function::new(callee.func.id, callee.func.signature.clone());
    let entry = scratch.entry();
    let stand_in = |(&arg, param)| match func.as_constant(arg) {
        Some(Constant::Vector(_)) => param,
        Some(constant) => scratch.constant(func.ty(arg), constant.clone()),
        None if is_on_stack(func, arg) => {
            Builder::at_end(&mut scratch, entry, Loc::UNKNOWN).stack_slot(Layout { size: 1, align: Align::ONE })
        }
        None => param,
    };
    let args: ValueList = args.iter().zip(callee.func.params()).map(stand_in).collect();

    let (mut size, mut insts) = (0, 0);
    let count = |scratch: &Function, inst| {
        let address = matches!(scratch.op(inst), Op::Load(_) | Op::Store(_)).then(|| scratch.args(inst).last());
        if !address.flatten().is_some_and(|&address| is_on_stack(scratch, address)) {
            size += size_of(scratch, inst);
        }
        insts += 1;
        size.max(insts / MAX_INSTS_PER_SIZE) <= limit
    };
    BodyCopy::new(&callee.func, &callee.facts().outline, &args).build(&mut scratch, entry, count).is_some()
}

/// Whether the pointer is a known way into a stack object, which may be promoted once no call needs its address.
fn is_on_stack(func: &Function, pointer: Value) -> bool {
    let Address { root: Root::Value(root), index: None, .. } = Address::of(func, pointer) else { return false };
    func.ty(pointer) == Type::PTR && matches!(func.expr(root), Some((Op::Alloca { .. }, _)))
}

/// About how many instructions any processor needs for this one.
pub(super) fn size_of(func: &Function, inst: InstId) -> usize {
    const CALL_OVERHEAD: usize = 5;
    use {CastOp::*, Intrinsic::*};
    match func.op(inst) {
        Op::Phi | Op::Jump | Op::Return | Op::Unreachable | Op::Alloca { .. } => 0,
        Op::Cast(Trunc | PtrToInt | IntToPtr | Bitcast) | Op::Intrinsic(LifetimeStart | LifetimeEnd | Assume) => 0,
        Op::Cast(ZExt | SExt) => usize::from(!matches!(func.expr(func.args(inst)[0]), Some((Op::Load(_), _)))),
        Op::PtrAdd { .. } => usize::from(func.as_constant(func.args(inst)[1]).is_none()),
        Op::Branch | Op::Switch if func.as_constant(func.args(inst)[0]).is_some() => 0,
        Op::Switch => func.targets(inst).len(),
        Op::Call(_) | Op::Invoke(_) => CALL_OVERHEAD + func.args(inst).len(),
        _ => 1,
    }
}
