//! Before: `load (select c, a, b)`, or the same with a phi, which keeps stack objects in memory. After: a choice
//! between two loads. C++'s `std::max` leaves this.

use crate::analysis::{Address, Root};
use crate::{Access, Align, Builder, Flags, Function, InstId, Op, Value};

/// How far from a phi its load may be.
const MAX_DISTANCE: usize = 16;

pub(super) fn load_before_choosing(func: &mut Function) {
    let is_choice =
        |&inst: &InstId| matches!(func.op(inst), Op::Select | Op::Phi) && func.ty(func.result(inst)).is_ptr();
    for choice in func.all_insts().filter(is_choice).collect::<Vec<_>>() {
        rewrite(func, choice);
    }
}

fn rewrite(func: &mut Function, choice: InstId) -> Option<()> {
    let load = func.sole_user(func.result(choice))?;
    let op @ Op::Load(access) = func.op(load) else { return None };
    let ty = access.is_simple().then(|| func.ty(func.result(load)))?;
    let is_safe = |pointer| is_inside_slot(func, pointer, ty.store_size());
    // The pointer that is not chosen need not be aligned.
    let (access, flags) = (Access::aligned(Align::ONE), func.flags(load) & Flags::COPY);

    let value = if let (Op::Select, &[condition, then, otherwise]) = (func.op(choice), func.args(choice)) {
        (is_safe(then) && is_safe(otherwise)).then_some(())?;
        let mut build = Builder::before(func, load);
        let (then, otherwise) =
            (build.load_with(flags, ty, then, access), build.load_with(flags, ty, otherwise, access));
        build.select(condition, then, otherwise)
    } else {
        let before = func.insts(func.block_of(choice)).take(MAX_DISTANCE);
        before.take_while(|&inst| !func.op(inst).has_side_effects()).find(|&inst| inst == load)?;
        let only_jumps = |&from: &_| func.op(func.terminator(from)) == Op::Jump;
        (func.args(choice).iter().any(|&pointer| is_safe(pointer)) && func.targets(choice).iter().all(only_jumps))
            .then_some(())?;
        let mut incoming: Vec<_> = func.incoming(choice).collect();
        for (from, value) in &mut incoming {
            *value = Builder::before(func, func.terminator(*from)).values(op, flags, &[*value], &[ty])[0];
        }
        let phi = Builder::before(func, choice).phi(ty, &incoming);
        func.result(phi)
    };
    func.supersede(func.result(load), value);
    Some(())
}

fn is_inside_slot(func: &Function, pointer: Value, bytes: u32) -> bool {
    let Address { root: Root::Value(root), index: None, offset, .. } = Address::of(func, pointer) else { return false };
    let size = func.def_inst(root).and_then(|slot| func.slot_size(slot));
    size.zip(u64::try_from(offset).ok()).is_some_and(|(size, offset)| offset + u64::from(bytes) <= size)
}
