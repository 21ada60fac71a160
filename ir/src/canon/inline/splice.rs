//! Puts a callee's body in the place of a call.

use super::{Callee, pads};
use crate::canon::copy::BodyCopy;
use crate::unwinding::drop_unwind_edge;
use crate::{
    Access, Align, BlockId, Builder, CastOp, Function, InstId, Intrinsic, Op, Position, Tail, Type, Value, ValueList,
};

/// Gives the calls and `invoke`s in the copy. What follows the call may be left unreachable.
/// The pad of an `invoke` must have no other predecessor and no phi.
pub(super) fn replace_call(func: &mut Function, call: InstId, callee: &Callee) -> Vec<InstId> {
    let pad = func.op(call).is_terminator().then(|| drop_unwind_edge(func, call));
    let Op::Call(site) = func.op(call) else { unreachable!("only a call is inlined") };
    let (args, copies) = arguments(func, call, &callee.func);
    let keeps_tails = func.calls[site].tail.is_allowed() && copies.is_empty();
    let stack = callee
        .facts()
        .needs_own_frame
        .then(|| Builder::before(func, call).value(Op::Intrinsic(Intrinsic::StackSave), &[], Type::PTR));

    let (head, rest) = (func.block_of(call), func.split_block(call));
    let (mut slots, mut calls, mut returns) = (Vec::new(), Vec::new(), Vec::new());
    let allocas =
        callee.func.insts(callee.func.entry()).filter(|&inst| matches!(callee.func.op(inst), Op::Alloca { .. }));
    let mut is_slot = allocas.map(|inst| callee.func.slot_size(inst).is_some());
    let bound = func.inst_bound();
    BodyCopy::new(&callee.func, &callee.facts().outline, &args).build(func, head, |func, inst| {
        match func.op(inst) {
            Op::Alloca { .. } if is_slot.next() == Some(true) => slots.push(inst),
            Op::Call(_) | Op::Invoke(_) | Op::LandingPad { .. } | Op::Resume => calls.push(inst),
            Op::Return => returns.push(inst),
            _ => {}
        }
        true
    });
    func.note_inlined(bound, &callee.func, call);
    move_to_top(func, &slots);
    // The callee's arguments may point into the caller's frame.
    for &inst in calls.iter().filter(|_| !keeps_tails) {
        let Op::Call(site) = func.op(inst) else { continue };
        if func.calls[site].tail == Tail::May {
            func.calls[site].tail = Tail::No;
        }
    }

    pad.into_iter().for_each(|pad| pads::unwind_to(func, pad, &calls));
    calls.retain(|&inst| matches!(func.op(inst), Op::Call(_) | Op::Invoke(_)));

    let results = join_returns(func, call, &returns, rest);
    let mut build = Builder::before(func, call);
    stack.into_iter().for_each(|stack| _ = build.inst(Op::Intrinsic(Intrinsic::StackRestore), &[stack], &[], &[]));
    copies.into_iter().for_each(|copy| _ = build.inst(Op::Intrinsic(Intrinsic::LifetimeEnd), &[copy], &[], &[]));
    func.replace_inst(call, &results);
    calls
}

pub fn move_to_top(func: &mut Function, slots: &[InstId]) {
    for &slot in slots.iter().rev() {
        let top = func.first_inst(func.entry()).filter(|&first| first != slot);
        top.into_iter().for_each(|top| func.move_inst(slot, Position::Before(top)));
    }
}

/// What the parameters stand for, and the stack objects that were made for those that are `byval`.
fn arguments(func: &mut Function, call: InstId, callee: &Function) -> (ValueList, ValueList) {
    let (mut args, mut copies) = (ValueList::from(&func.args(call)[1..]), ValueList::new());
    let layouts = callee.signature.params.iter().flat_map(|param| param.types().map(|_| param.byval));
    let mut build = Builder::before(func, call);
    for (arg, layout) in args.iter_mut().zip(layouts) {
        let Some(layout) = layout else { continue };
        let (copy, size, ty) = (build.stack_slot(layout), build.int(Type::I64, layout.size as i64), build.ty(*arg));
        build.inst(Op::Intrinsic(Intrinsic::LifetimeStart), &[copy], &[], &[]);
        // The attribute's alignment is the copy's, and says nothing sure of the original.
        build.inst(Op::MemCopy(Access::aligned(Align::ONE)), &[copy, *arg, size], &[], &[]);
        *arg = build.cast(CastOp::AddrSpaceCast, copy, ty);
        copies.push(copy);
    }
    (args, copies)
}

/// Turns the returns into jumps to `rest`, and gives the values that they bring.
fn join_returns(func: &mut Function, call: InstId, returns: &[InstId], rest: BlockId) -> ValueList {
    let results = func.results(call);
    let join = |(index, result): (usize, Value)| {
        let incoming: Vec<_> = returns.iter().map(|&ret| (func.block_of(ret), func.args(ret)[index])).collect();
        let ty = func.ty(result);
        match incoming[..] {
            [] => func.poison(ty),
            [(_, only)] => only,
            _ => {
                let phi = Builder::before(func, call).phi(ty, &incoming);
                func.result(phi)
            }
        }
    };
    let results = results.enumerate().map(join).collect();
    for &ret in returns {
        Builder::before(func, ret).jump(rest);
        func.remove_inst(ret);
    }
    results
}
