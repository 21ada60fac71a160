//! Turns an `invoke` into a call if its callee does not unwind, or if its pad does nothing but unwind further.

use cranelift_entity::EntitySet;

use crate::analysis::Cfg;
use crate::edges::EdgeEdits;
use crate::unwinding::drop_unwind_edge;
use crate::{BlockId, FnAttrs, Function, InstId, Intrinsic, Op};

pub(super) fn simplify(func: &mut Function, cfg: &Cfg) -> bool {
    if func.personality.is_none() {
        return false;
    }
    let idle = idle_pads(func, cfg);
    let is_needless = |&invoke: &InstId| {
        func.call_attrs(invoke).contains(FnAttrs::NOUNWIND) || idle.contains(func.targets(invoke)[1])
    };
    let needless: Vec<InstId> = func.invokes().filter(is_needless).collect();
    needless.iter().for_each(|&invoke| _ = drop_unwind_edge(func, invoke));
    if !needless.is_empty() {
        EdgeEdits::default().finish(func);
    }
    !needless.is_empty()
}

/// Follows the exception of each `resume` back through jumps, to the cleanups that it comes from with no work between.
fn idle_pads(func: &Function, cfg: &Cfg) -> EntitySet<BlockId> {
    let ends_in = |block, op| func.op(func.terminator(block)) == op;
    let resumes = func.blocks().filter(|&block| ends_in(block, Op::Resume));
    let mut pending: Vec<_> = resumes.map(|block| (block, func.args(func.terminator(block))[0])).collect();
    let mut idle = EntitySet::new();
    while let Some((block, exception)) = pending.pop() {
        let is_work = |&inst: &InstId| func.must_run(inst) && func.op(inst) != Op::Intrinsic(Intrinsic::LifetimeEnd);
        let def = func.def_inst(exception).filter(|&def| func.block_of(def) == block);
        match (func.insts_backwards(block).skip(1).find(is_work), def) {
            (Some(work), Some(pad)) if work == pad && func.op(pad) == (Op::LandingPad { cleanup: true }) => {
                idle.extend(func.args(pad).is_empty().then_some(block));
            }
            (None, Some(phi)) if func.op(phi) == Op::Phi => {
                pending.extend(func.incoming(phi).filter(|&(from, _)| ends_in(from, Op::Jump)));
            }
            (None, None) => {
                let jumps = cfg.predecessors(block).iter().filter(|&&from| ends_in(from, Op::Jump));
                pending.extend(jumps.map(|&from| (from, exception)));
            }
            _ => {}
        }
    }
    idle
}
