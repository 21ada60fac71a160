//! Before: `tail call`, and a jump to a block that only returns its result. After: `tail call`, `ret`.
//!
//! Optimizers merge all of a function's returns, but only a call that is followed by one can become a jump.

use ir::edges::{EdgeEdits, remove_terminator};
use ir::{BlockId, Builder, Function, InstId, Intrinsic, Op, Value, ValueList, fold};
use rustc_hash::FxHashMap;

use crate::Context;

pub fn run(func: &mut Function, _: &Context) -> ir::Result<()> {
    let exits: Vec<BlockId> = func.blocks().filter(|&block| only_returns(func, block)).collect();
    let calls: Vec<(InstId, BlockId)> = func
        .blocks()
        .filter_map(|block| call_before_jump(func, block))
        .filter(|(_, exit)| exits.binary_search(exit).is_ok())
        .collect();
    if calls.is_empty() {
        return Ok(());
    }
    let mut incoming: FxHashMap<(Value, BlockId), Value> = FxHashMap::default();
    for phi in exits.iter().flat_map(|&exit| func.phis(exit)) {
        incoming.extend(func.incoming(phi).map(|(from, value)| ((func.result(phi), from), value)));
    }
    for (call, exit) in calls {
        let block = func.block_of(call);
        let on_edge = |&value| *incoming.get(&(value, block)).unwrap_or(&value);
        let returned: ValueList = func.args(func.terminator(exit)).iter().map(on_edge).collect();
        if func.results(call).eq(returned.iter().copied())
            || returned.iter().all(|&value| fold::is_undefined(func, value))
        {
            let jump = func.terminator(block);
            Builder::before(func, jump).ret(&returned);
            remove_terminator(func, jump);
        }
    }
    EdgeEdits::default().finish(func);
    Ok(())
}

/// The last instruction before the terminator that leaves any code.
pub(crate) fn last_work(func: &Function, block: BlockId) -> Option<InstId> {
    func.insts_backwards(block).skip(1).find(|&inst| func.op(inst) != Op::Intrinsic(Intrinsic::LifetimeEnd))
}

fn only_returns(func: &Function, block: BlockId) -> bool {
    func.op(func.terminator(block)) == Op::Return && last_work(func, block).is_none_or(|inst| func.op(inst) == Op::Phi)
}

/// A call marked `tail` at the end of the block, and where the block jumps to.
fn call_before_jump(func: &Function, block: BlockId) -> Option<(InstId, BlockId)> {
    let jump = Some(func.terminator(block)).filter(|&inst| func.op(inst) == Op::Jump)?;
    let call = last_work(func, block)?;
    matches!(func.op(call), Op::Call(site) if func.calls[site].tail.is_allowed()).then(|| (call, func.targets(jump)[0]))
}
