//! Before: a branch on `x >= 48` to a block that only branches on `x <= 57`, both with the same way out. After: one
//! branch on `x - 48 < 10`.

use cranelift_entity::EntitySet;

use crate::analysis::{Cfg, Interval, tested_interval};
use crate::canon::simplify::test_interval;
use crate::edges::EdgeEdits;
use crate::{BlockId, Builder, Function, InstId, Op, Value};

/// The phis of a block with more predecessors are not searched.
const MAX_PREDECESSORS: usize = 64;

pub(super) fn merge(func: &mut Function, cfg: &Cfg) -> bool {
    let (mut merged, mut changed) = (EntitySet::new(), false);
    for &second in cfg.reverse_postorder() {
        if let &[first] = cfg.predecessors(second)
            && !merged.contains(first)
            && merge_tests(func, cfg, first, second).is_some()
        {
            merged.insert(second);
            changed = true;
        }
    }
    if changed {
        EdgeEdits::default().finish(func);
    }
    changed
}

/// A block's branch, the value that it tests, and for which of its numbers it goes to `exit`.
fn test_towards(func: &Function, block: BlockId, exit: BlockId) -> Option<(InstId, Value, Interval)> {
    let branch = Some(func.terminator(block)).filter(|&inst| func.op(inst) == Op::Branch)?;
    let (subject, accepted) = tested_interval(func, func.args(branch)[0])?;
    let leaving = match *func.targets(branch) {
        [then, otherwise] if then == exit && otherwise != exit => accepted,
        [then, otherwise] if otherwise == exit && then != exit => accepted.complement()?,
        _ => return None,
    };
    (func.ty(subject).is_int() && !func.notes.branch_weights.contains_key(&branch))
        .then_some((branch, subject, leaving))
}

/// The second test takes over the first, whose block then just jumps to it.
fn merge_tests(func: &mut Function, cfg: &Cfg, first: BlockId, second: BlockId) -> Option<()> {
    let exit = *func.successors(first).iter().find(|&&target| target != second)?;
    let (early, subject, leaving_early) = test_towards(func, first, exit)?;
    let (late, again, leaving_late) = test_towards(func, second, exit)?;
    let leaving = leaving_early.union(leaving_late).filter(|leaving| subject == again && !leaving.is_full())?;

    let only_tests = func.insts(second).zip(0..).all(|(inst, count)| {
        let is_test = matches!(func.op(inst), Op::ICmp(_) | Op::Binary(crate::BinOp::Add));
        inst == late || count < 2 && is_test && func.use_count(func.result(inst)) == 1
    });
    let passes_the_same = |phi| {
        let value = func.result(phi);
        cfg.predecessors(exit).len() <= MAX_PREDECESSORS
            && func.on_edge(value, first, exit) == func.on_edge(value, second, exit)
    };
    (only_tests && func.phis(exit).all(passes_the_same)).then_some(())?;

    let accepted = if func.targets(late)[0] == exit { leaving } else { leaving.complement()? };
    let condition = test_interval(&mut Builder::before(func, late), subject, accepted);
    let old = [early, late].map(|branch| func.def_inst(func.args(branch)[0]));
    func.set_arg(late, 0, condition);
    Builder::before(func, early).jump(second);
    func.remove_inst(early);
    old.into_iter().flatten().for_each(|test| func.remove_if_dead(test));
    Some(())
}
