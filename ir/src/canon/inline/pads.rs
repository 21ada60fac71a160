//! Makes the exceptions that leave an inlined body go to the pad of the `invoke` that it replaces.

use crate::unwinding::{Clause, copy_pad, replace_by_phis};
use crate::{BlockId, Builder, FnAttrs, Function, InstId, Op, Tail, ValueList};

/// `block` has no predecessor left and no phi. `insts` has the body's calls, pads and `resume`s, in order.
pub(super) fn unwind_to(func: &mut Function, block: BlockId, insts: &[InstId]) {
    let outer = func.landing_pad(block);
    let landing @ (pad, _) = copy_pad(func, outer);
    // From the last, so that splitting a block moves each instruction once.
    for &inst in insts.iter().rev() {
        match func.op(inst) {
            Op::Call(site) if !func.calls[site].attrs.contains(FnAttrs::NOUNWIND) => {
                let normal = func.split_block(func.next_inst(inst).expect("a block ends in a terminator"));
                func.calls[site].tail = Tail::No;
                func.set_op(inst, Op::Invoke(site));
                func.set_targets(inst, &[normal, pad]);
            }
            Op::LandingPad { .. } => inherit_clauses(func, inst, outer),
            _ => {}
        }
    }

    // Only now is it known which block each `resume` ends.
    let mut arrivals = vec![landing];
    for &inst in insts {
        if func.op(inst) == Op::Resume {
            arrivals.push((func.block_of(inst), func.args_array(inst)));
            Builder::before(func, inst).jump(block);
            func.remove_inst(inst);
        }
    }
    replace_by_phis(func, outer, &arrivals);
}

/// The unwinder now sees one frame where it saw two, so the inner pad must stop all that the outer one did.
fn inherit_clauses(func: &mut Function, inner: InstId, outer: InstId) {
    let stops_all = |clause| match clause {
        Clause::Catch(ty) => func.as_global(ty).is_none(),
        Clause::Filter(types) => types.is_empty(),
    };
    if func.clauses(inner).any(stops_all) {
        return;
    }
    let args: ValueList = func.args(inner).iter().chain(func.args(outer)).copied().collect();
    func.set_args(inner, &args);
    if func.op(outer) == (Op::LandingPad { cleanup: true }) {
        func.set_op(inner, func.op(outer));
    }
}
