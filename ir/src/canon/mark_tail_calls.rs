//! Before: a call that comes before any address in the frame has been given away. After: `tail call`.

use cranelift_entity::EntitySet;

use super::Subject;
use crate::{FnAttrs, Function, Intrinsic, Op, Tail, Value};

pub(super) fn run(subject: &mut Subject) {
    if subject.module.declaration(subject.func.id).attrs.contains(FnAttrs::NO_TAIL_CALLS) {
        return;
    }
    let (func, cfg) = subject.with_cfg();
    let mut pending: Vec<_> = frame_objects(func).flat_map(|object| func.users(object)).collect();
    pending.retain(|&user| {
        !matches!(func.op(user), Op::Load(_) | Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
    });
    pending.extend(func.all_insts().filter(|&inst| match func.op(inst) {
        Op::Call(call) | Op::Invoke(call) => func.calls[call].attrs.contains(FnAttrs::RETURNS_TWICE),
        op => matches!(op, Op::Intrinsic(Intrinsic::FrameAddress | Intrinsic::VaStart)),
    }));

    let mut pending: Vec<_> = pending.into_iter().map(|inst| func.block_of(inst)).collect();
    let mut exposed = EntitySet::new();
    while let Some(block) = pending.pop() {
        if exposed.insert(block) {
            pending.extend(cfg.successors(block));
        }
    }
    let insts = func.blocks().filter(|&block| !exposed.contains(block)).flat_map(|block| func.insts(block));
    for op in insts.map(|inst| func.op(inst)).filter(|op| matches!(op, Op::Call(_))).collect::<Vec<_>>() {
        if let Op::Call(call) = op
            && let site = &mut func.calls[call]
            && site.tail == Tail::No
        {
            site.tail = Tail::May;
        }
    }
}

fn frame_objects(func: &Function) -> impl Iterator<Item = Value> {
    let copies = func.signature.params.iter().flat_map(|param| param.types().map(|_| param.byval.is_some()));
    let params = func.params().zip(copies).filter_map(|(param, is_copy)| is_copy.then_some(param));
    func.all_insts()
        .filter(|&inst| matches!(func.op(inst), Op::Alloca { .. }))
        .map(|inst| func.result(inst))
        .chain(params)
}
