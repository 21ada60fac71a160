//! Drops the edges that are never taken, and turns a switch with two destinations into a branch where one test will do.

use crate::analysis::{Cfg, Interval};
use crate::canon::simplify::test_interval;
use crate::edges::{EdgeEdits, remove_terminator, set_weights};
use crate::{BlockId, Builder, FnAttrs, Function, InstId, Op, Tail, Value};

pub(super) fn simplify(func: &mut Function, cfg: &Cfg) -> bool {
    let (mut edits, mut changed) = (EdgeEdits::default(), false);
    // Successors first, so that a dead end is seen from further up.
    for &block in cfg.reverse_postorder().iter().rev() {
        let terminator = func.terminator(block);
        changed |= end_at_noreturn(func, block)
            || edits.fold_terminator(func, block)
            || match func.op(terminator) {
                Op::Branch => avoid_dead_end(func, terminator),
                Op::Switch => shrink_switch(func, terminator),
                _ => false,
            };
    }
    if changed {
        edits.finish(func);
    }
    changed
}

fn end_at_noreturn(func: &mut Function, block: BlockId) -> bool {
    let never_returns = |&inst: &InstId| match func.op(inst) {
        Op::Call(call) => func.calls[call].attrs.contains(FnAttrs::NORETURN) && func.calls[call].tail != Tail::Must,
        _ => false,
    };
    let Some(call) = func.insts(block).find(never_returns) else { return false };
    if func.next_inst(call).is_some_and(|next| func.op(next) == Op::Unreachable) {
        return false;
    }
    // Whatever uses these is in a block that is now unreachable, or is a phi's operand on an edge from one.
    while let Some(next) = func.next_inst(call) {
        func.remove_inst(next);
    }
    Builder::at_end(func, block, func.loc(call)).inst(Op::Unreachable, &[], &[], &[]);
    true
}

fn is_dead_end(func: &Function, block: BlockId) -> bool {
    func.first_inst(block).is_some_and(|first| func.op(first) == Op::Unreachable)
}

fn avoid_dead_end(func: &mut Function, branch: InstId) -> bool {
    let Some(side) = func.targets(branch).iter().position(|&target| is_dead_end(func, target)) else { return false };
    let other = func.targets(branch)[1 - side];
    Builder::before(func, branch).jump(other);
    remove_terminator(func, branch);
    true
}

struct Case {
    number: Value,
    target: BlockId,
    weight: u64,
}

fn shrink_switch(func: &mut Function, switch: InstId) -> bool {
    let (args, targets, weights) = (func.args(switch), func.targets(switch), func.notes.branch_weights.get(&switch));
    let case = |index: usize| Case {
        number: args[index],
        target: targets[index],
        weight: weights.map_or(0, |weights| weights[index].into()),
    };
    let (subject, has_weights, mut default) = (args[0], weights.is_some(), targets[0]);
    let mut cases: Vec<Case> = (1..args.len()).map(case).filter(|case| !is_dead_end(func, case.target)).collect();
    // With more cases, a jump table gains from having no default.
    if is_dead_end(func, default) && matches!(cases.len(), 1..=3) {
        default = cases[cases.len() - 1].target;
    }
    let default_weight =
        case(0).weight + cases.extract_if(.., |case| case.target == default).map(|case| case.weight).sum::<u64>();

    let (new, weights) = match as_interval(func, &cases) {
        Some(accepted) => {
            let build = &mut Builder::before(func, switch).folding();
            let condition = test_interval(build, subject, accepted);
            (
                build.branch(condition, cases[0].target, default),
                vec![cases.iter().map(|case| case.weight).sum(), default_weight],
            )
        }
        None if cases.len() + 1 == args.len() => return false,
        None => {
            let args: Vec<_> = [subject].into_iter().chain(cases.iter().map(|case| case.number)).collect();
            let targets: Vec<_> = [default].into_iter().chain(cases.iter().map(|case| case.target)).collect();
            let weights = [default_weight].into_iter().chain(cases.iter().map(|case| case.weight)).collect();
            (Builder::before(func, switch).inst(Op::Switch, &args, &[], &targets), weights)
        }
    };
    func.notes.copy_odds(switch, new);
    remove_terminator(func, switch);
    if has_weights {
        set_weights(func, new, &weights);
    }
    true
}

/// The numbers of the cases, if they are one run, not of all numbers, and lead to one block.
fn as_interval(func: &Function, cases: &[Case]) -> Option<Interval> {
    cases.iter().all(|case| case.target == cases[0].target).then_some(())?;
    let numbers = || cases.iter().filter_map(|case| func.as_int(case.number));
    let all = Interval::between(numbers().min_by(|a, b| a.scmp(b))?, numbers().max_by(|a, b| a.scmp(b))?)?;
    (all.span() == cases.len() as u128 - 1 && !all.is_full()).then_some(all)
}
