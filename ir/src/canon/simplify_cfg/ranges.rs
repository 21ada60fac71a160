//! Merges a chain of branches that test one value against constants, and leave the same way.
//!
//! `x >= 48 && x <= 57` becomes one branch on `x - 48 < 10`, and `x == 32 || x == 9 || x == 13` becomes a switch. The
//! last block of the chain gets the new test, and the others just jump on.

use cranelift_entity::EntitySet;
use smallvec::SmallVec;

use crate::analysis::{Cfg, Interval, tested_interval};
use crate::canon::simplify::test_interval;
use crate::edges::EdgeEdits;
use crate::{ApInt, BinOp, BlockId, Builder, Function, InstId, Op, Value};

/// The phis of a block with more predecessors are not searched.
const MAX_PREDECESSORS: usize = 64;
/// How many tests become a switch, and how many numbers each may stand for.
const SWITCH_TESTS: std::ops::RangeInclusive<usize> = 3..=16;
const MAX_SPAN: u128 = 7;

/// A branch that goes to the chain's exit if `subject` is in `leaving`, and else to `next`.
#[derive(Clone, Copy)]
struct Test {
    branch: InstId,
    subject: Value,
    leaving: Interval,
    next: BlockId,
}

pub(super) fn merge(func: &mut Function, cfg: &Cfg) -> bool {
    let mut merged = EntitySet::new();
    for &head in cfg.reverse_postorder() {
        for &exit in cfg.successors(head).iter().take(2) {
            let Some(first) = Test::of(func, head, exit).filter(|_| !merged.contains(head)) else { continue };
            let chain = std::iter::successors(Some(first), |test| test.follower(func, cfg, exit));
            let chain: SmallVec<[Test; 4]> = chain.take(*SWITCH_TESTS.end()).collect();
            let length = merge_intervals(func, &chain, exit).or_else(|| make_switch(func, &chain, exit));
            for test in &chain[..length.map_or(0, |length| length - 1)] {
                Builder::before(func, test.branch).jump(test.next);
                test.remove(func);
                merged.insert(test.next);
            }
        }
    }
    if !merged.is_empty() {
        EdgeEdits::default().finish(func);
    }
    !merged.is_empty()
}

impl Test {
    fn of(func: &Function, block: BlockId, exit: BlockId) -> Option<Self> {
        let branch = Some(func.terminator(block)).filter(|&inst| func.op(inst) == Op::Branch)?;
        let (subject, accepted) = tested_interval(func, func.args(branch)[0])?;
        let (leaving, next) = match *func.targets(branch) {
            [then, otherwise] if then == exit && otherwise != exit => (accepted, otherwise),
            [then, otherwise] if otherwise == exit && then != exit => (accepted.complement()?, then),
            _ => return None,
        };
        let has_odds = func.notes.branch_weights.contains_key(&branch);
        (func.ty(subject).is_int() && !has_odds).then_some(Self { branch, subject, leaving, next })
    }

    /// The test in `next`, if that block does nothing else.
    fn follower(&self, func: &Function, cfg: &Cfg, exit: BlockId) -> Option<Self> {
        let &[block] = cfg.predecessors(self.next) else { return None };
        let follower = Self::of(func, self.next, exit).filter(|follower| follower.subject == self.subject)?;
        let only_tests = func.insts(self.next).zip(0..).all(|(inst, count)| {
            let is_test = matches!(func.op(inst), Op::ICmp(_) | Op::Binary(BinOp::Add));
            inst == follower.branch || count < 2 && is_test && func.use_count(func.result(inst)) == 1
        });
        let passes_the_same = |phi| {
            let from = |block| func.on_edge(func.result(phi), block, exit);
            cfg.predecessors(exit).len() <= MAX_PREDECESSORS && from(block) == from(self.next)
        };
        (only_tests && func.phis(exit).all(passes_the_same)).then_some(follower)
    }

    fn remove(&self, func: &mut Function) {
        let condition = func.def_inst(func.args(self.branch)[0]);
        func.remove_inst(self.branch);
        condition.into_iter().for_each(|inst| func.remove_if_dead(inst));
    }
}

/// Replaces the last of as many tests as it says.
fn merge_intervals(func: &mut Function, chain: &[Test], exit: BlockId) -> Option<usize> {
    let [first, second, ..] = chain else { return None };
    let leaving = first.leaving.union(second.leaving).filter(|leaving| !leaving.is_full())?;
    let build = &mut Builder::before(func, second.branch);
    let leaves = test_interval(build, second.subject, leaving);
    build.branch(leaves, exit, second.next);
    second.remove(func);
    Some(2)
}

/// Replaces the last of as many tests as it says.
fn make_switch(func: &mut Function, chain: &[Test], exit: BlockId) -> Option<usize> {
    let length = chain.iter().take_while(|test| test.leaving.span() <= MAX_SPAN).count();
    let last = chain[..length].last().filter(|_| SWITCH_TESTS.contains(&length))?;
    let (ty, mut args) = (func.ty(last.subject), vec![last.subject]);
    for test in &chain[..length] {
        for step in 0..=test.leaving.span() {
            let case = func.splat_bits(ty, &test.leaving.low() + &ApInt::new(ty.bits(), step));
            args.extend((!args[1..].contains(&case)).then_some(case));
        }
    }
    let targets: Vec<_> = [last.next].into_iter().chain(args[1..].iter().map(|_| exit)).collect();
    Builder::before(func, last.branch).inst(Op::Switch, &args, &[], &targets);
    last.remove(func);
    Some(length)
}
