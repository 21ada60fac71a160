//! Before: a function that returns what a call of itself gives, or that joined to another value by `+` or the like.
//! After: a loop, which gathers the other values as it goes.

use super::Subject;
use crate::edges::{EdgeEdits, remove_terminator};
use crate::{BinOp, BlockId, Builder, Flags, FnAttrs, Function, InstId, Intrinsic, Op, Tail, Value, ValueList};

/// Looking up a phi's operand takes time in its size.
const MAX_RETURNS: usize = 64;

struct Recursion {
    call: InstId,
    /// The instruction that joins the call's result to another value.
    join: Option<(BinOp, InstId)>,
}

pub(super) fn run(subject: &mut Subject) {
    let (module, func) = (subject.module, &mut *subject.func);
    if !func.referenced_globals().any(|(id, _)| id == func.id) {
        return;
    }
    let mut all: Vec<Recursion> = func.blocks().filter_map(|block| Recursion::ending(func, block)).collect();
    let op = all.iter().find_map(|recursion| Some(recursion.join?.0));
    all.retain(|recursion| recursion.join.is_none_or(|(own, _)| Some(own) == op));
    let is_allowed =
        module.has_final_definition(func.id) && !module.declaration(func.id).attrs.contains(FnAttrs::NO_TAIL_CALLS);
    if !all.is_empty() && is_allowed && can_share_frame(func) {
        make_loop(func, &all, op);
        EdgeEdits::default().finish(func);
        subject.forget_control_flow();
    }
}

fn can_share_frame(func: &Function) -> bool {
    let is_tied = |inst| match func.op(inst) {
        _ if func.call_attrs(inst).intersects(FnAttrs::RETURNS_TWICE | FnAttrs::CONVERGENT) => true,
        Op::Call(call) => func.calls[call].tail == Tail::Must,
        Op::Intrinsic(intrinsic) => matches!(intrinsic, Intrinsic::FrameAddress | Intrinsic::ReturnAddress),
        op => matches!(op, Op::Alloca { .. }),
    };
    func.signature.fixed_params.is_none()
        && func.signature.params.iter().all(|param| param.byval.is_none())
        && !func.all_insts().any(is_tied)
}

impl Recursion {
    fn ending(func: &Function, block: BlockId) -> Option<Self> {
        use BinOp::*;
        let last = func.prev_inst(func.terminator(block))?;
        let (call, join) = match func.op(last) {
            Op::Binary(op @ (Add | Mul | And | Or | Xor)) => (func.prev_inst(last)?, Some((op, last))),
            _ => (last, None),
        };
        let Op::Call(site) = func.op(call) else { return None };
        let signature = &func.calls[site].signature;
        let calls_itself = func.as_global(func.args(call)[0]) == Some(func.id)
            && func.calls[site].tail != Tail::Never
            && signature.param_types().eq(func.signature.param_types())
            && signature.result.shape == func.signature.result.shape;
        let feeds_join = || func.results(call).len() == 1 && func.sole_user(func.result(call)) == Some(last);
        (calls_itself && (join.is_none() || feeds_join()) && func.results(last).eq(returned(func, block)?))
            .then_some(Self { call, join })
    }
}

/// What the function returns, if it does so straight after the block.
fn returned(func: &Function, block: BlockId) -> Option<ValueList> {
    let exit = match (func.op(func.terminator(block)), func.successors(block)) {
        (Op::Return, _) => return Some(func.args(func.terminator(block)).into()),
        (Op::Jump, &[exit]) => exit,
        _ => return None,
    };
    let ret = Some(func.first_after_phis(exit)).filter(|&inst| func.op(inst) == Op::Return)?;
    let on_edge = |&value: &Value| match func.def_inst(value).filter(|&phi| func.block_of(phi) == exit) {
        Some(phi) => func.incoming(phi).take(MAX_RETURNS).find(|&(from, _)| from == block).map(|(_, value)| value),
        None => Some(value),
    };
    func.args(ret).iter().map(on_edge).collect()
}

fn make_loop(func: &mut Function, all: &[Recursion], op: Option<BinOp>) {
    let (entry, first) = (func.entry(), func.first_after_phis(func.entry()));
    let (loc, header) = (func.loc(first), func.split_block(first));
    Builder::at_end(func, entry, loc).jump(header);
    let new_phi = |func: &mut Function, ty| Builder::before(func, first).phi(ty, &[]);
    for (index, param) in func.params().enumerate() {
        let phi = new_phi(func, func.ty(param));
        func.replace_uses(param, func.result(phi));
        let args: Vec<_> = all.iter().map(|it| (func.block_of(it.call), func.args(it.call)[1 + index])).collect();
        func.set_incoming(phi, [(entry, param)].into_iter().chain(args));
    }
    let total = op.map(|op| (op, new_phi(func, func.ty(func.result(all[0].call)))));

    let mut totals = Vec::new();
    for &Recursion { call, join } in all {
        let (block, end) = (func.block_of(call), func.terminator(func.block_of(call)));
        if let Some((_, phi)) = total {
            func.replace_uses(func.result(call), func.result(phi));
            totals.push((block, func.result(join.map_or(phi, |(_, join)| join))));
        }
        // In another order, the operations may wrap.
        join.into_iter().for_each(|(_, join)| func.set_flags(join, Flags::empty()));
        Builder::before(func, end).jump(header);
        remove_terminator(func, end);
        func.remove_inst(call);
    }
    if let Some((op, phi)) = total {
        let (total, ty) = (func.result(phi), func.ty(func.result(phi)));
        let neutral = func.int(ty, if op == BinOp::And { -1 } else { (op == BinOp::Mul).into() });
        func.set_incoming(phi, [(entry, neutral)].into_iter().chain(totals));
        for ret in func.all_insts().filter(|&inst| func.op(inst) == Op::Return).collect::<Vec<_>>() {
            let last = func.args(ret)[0];
            let whole = Builder::before(func, ret).binary(op, total, last);
            func.set_arg(ret, 0, whole);
        }
    }
}
