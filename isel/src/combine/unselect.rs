//! Before: `x = dear ..; select c, x, y`. After: `br (freeze c)` to an arm that computes `x`, and a phi.
//!
//! This reverses if-conversion, for all selects on one condition at once. It pays where an arm is dear or seldom
//! wanted. A select on poison gives poison but a branch on it is undefined, hence the `freeze`.

use ir::{BinOp, BlockId, Builder, Function, InstId, Op, Position, Type, Value};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::combiner::Prices;
use super::odds::OddsRange;
use super::{Action, Combiner, Rule, Stages};
use crate::cost::{self, Odds, Predictability, Region};

/// How many instructions before a select are searched for its arms, and for others on its condition.
const WINDOW: usize = 24;

pub(super) const RULE: Rule = Rule {
    name: "unselect",
    summary: "turn selects into a branch, where an arm is dear or seldom wanted",
    stages: Stages::EARLY,
    trigger: |op| matches!(op, Op::Select),
    action: Action::All(apply),
};

type Insts = SmallVec<[InstId; 4]>;

/// Selects on one condition, none of which is needed before the last. Each list runs backwards through the block.
struct Choice {
    selects: Insts,
    /// What only the selects' true operands need, and what only their false ones do.
    arms: [Insts; 2],
}

/// A branch makes the analyses stale, so all choices are decided first. Going backwards, each split moves only the
/// instructions up to the one before.
fn apply(cx: &mut Combiner, selects: &[InstId]) {
    let (mut seen, mut taken) = (FxHashSet::default(), Vec::new());
    for &last in selects.iter().rev() {
        if seen.contains(&last) || !could_branch(cx.func, last) {
            continue;
        }
        let choice = Choice::ending_at(cx.func, last, &seen);
        seen.extend(choice.selects.iter().copied());
        if cx.context.target.branches_diverge() && !choice.suits_lockstep(cx.func) {
            continue;
        }
        if choice.is_promising(cx) && choice.prices(cx).is_some_and(|prices| cx.decide(last, prices)) {
            seen.extend(choice.arms.iter().flatten().copied());
            taken.push(choice);
        }
    }
    if !taken.is_empty() {
        taken.iter().for_each(|choice| choice.branch(cx.func));
        cx.forget_flow();
    }
}

/// A select of `i1` spells `&&` or `||`. The mark `!unpredictable` asks for no branch, and `speculate` leaves it too.
fn could_branch(func: &Function, select: InstId) -> bool {
    let [condition, then, _] = func.args_array(select);
    func.ty(condition) == Type::I1 && func.ty(then) != Type::I1 && !func.notes.unpredictable.contains(&select)
}

impl Choice {
    /// Threads that disagree run both arms under a predicate. That saves the selects of what an arm computes, but
    /// makes loads wait for the condition.
    fn suits_lockstep(&self, func: &Function) -> bool {
        let mut sunk = self.arms.iter().flatten();
        sunk.clone().count() >= self.selects.len() && !sunk.any(|&inst| matches!(func.op(inst), Op::Load(_)))
    }

    /// `seen` belong to other choices.
    fn ending_at(func: &Function, last: InstId, seen: &FxHashSet<InstId>) -> Self {
        let mut choice = Self { selects: smallvec![last], arms: Default::default() };
        let mut passed: SmallVec<[InstId; WINDOW + 1]> = smallvec![last];
        let mut may_move_loads = true;
        for inst in std::iter::successors(func.prev_inst(last), |&inst| func.prev_inst(inst)).take(WINDOW) {
            let is_movable = match func.op(inst) {
                Op::Phi => break,
                op if op.has_side_effects() => {
                    may_move_loads = false;
                    false
                }
                Op::Load(_) => may_move_loads,
                op => !matches!(op, Op::Alloca { .. }) && !seen.contains(&inst),
            };
            let is_sibling = || {
                func.op(inst) == Op::Select
                    && func.args(inst)[0] == func.args(last)[0]
                    && could_branch(func, inst)
                    && !passed.iter().any(|&later| func.args(later).contains(&func.result(inst)))
            };
            if is_movable && is_sibling() {
                choice.selects.push(inst);
            } else if is_movable && let Some(side) = (0..2).find(|&side| choice.alone_needs(func, side, inst)) {
                choice.arms[side].push(inst);
            }
            passed.push(inst);
        }
        choice
    }

    fn alone_needs(&self, func: &Function, side: usize, inst: InstId) -> bool {
        let mut sites = func.results(inst).flat_map(|result| func.uses(result)).map(|at| func.use_site(at));
        !func.is_dead(inst)
            && sites.all(|(user, index)| {
                self.arms[side].contains(&user) || index == side + 1 && self.selects.contains(&user)
            })
    }

    /// Without weights, only dear instructions are a reason to risk misses. What each takes beyond an add must
    /// outweigh those, and an arm is saved half of the time.
    fn is_promising(&self, cx: &Combiner) -> bool {
        let (func, costs) = (&*cx.func, cx.context.costs);
        let cycles = |op, ty| {
            let timing = cost::of_operation(cx.context, op, ty).timing;
            timing.latency.max(timing.throughput)
        };
        let beyond_an_add = |&inst: &InstId| {
            let ty = func.ty(func.result(inst));
            let add = cycles(Op::Binary(BinOp::Add), if ty.is_int() { ty } else { cx.context.target.word() });
            (cycles(func.op(inst), ty) - add).max(0.0)
        };
        let excess = |insts: &Insts| insts.iter().map(beyond_an_add).sum::<f32>();
        let at_stake = excess(&self.selects) + (excess(&self.arms[0]) + excess(&self.arms[1])) / 2.0;
        func.notes.branch_weights.contains_key(&self.best_known(func))
            || at_stake >= costs.unknown_miss_rate * costs.mispredict
    }

    /// A select that has weights, if any has.
    fn best_known(&self, func: &Function) -> InstId {
        *self.selects.iter().find(|select| func.notes.branch_weights.contains_key(select)).unwrap_or(&self.selects[0])
    }

    fn prices(&self, cx: &Combiner) -> Option<Prices> {
        let (func, flow, last) = (&*cx.func, cx.flow(), self.selects[0]);
        flow.cfg.is_reachable(func.block_of(last)).then_some(())?;
        let mut region = Region::around(func, flow, last);
        let (before, weight) = (cx.price(&region), region.weight(last)?);

        let odds = OddsRange::of(func, flow, self.best_known(func)).worst;
        region.set_odds(last, odds);
        for &select in &self.selects[1..] {
            region.set_odds(select, Odds { predictability: Predictability::Shared, ..odds });
        }
        for (arm, share) in self.arms.iter().zip([odds.probability, 1.0 - odds.probability]) {
            arm.iter().for_each(|&inst| region.set_weight(inst, weight * share));
        }
        Some(Prices { before, after: cx.price(&region) })
    }

    fn branch(&self, func: &mut Function) {
        let (last, known) = (self.selects[0], self.best_known(func));
        let (head, condition, loc) = (func.block_of(last), func.args(last)[0], func.loc(last));
        let join = func.split_block(last);

        // The phis need two predecessors, so if both arms are empty the rarer side still gets a block.
        let rarer = usize::from(Odds::noted(func, known).probability >= 0.5);
        let arms: [Option<BlockId>; 2] = [0, 1].map(|side| {
            let is_needed = !self.arms[side].is_empty() || side == rarer && self.arms[1 - side].is_empty();
            let arm = is_needed.then(|| func.add_block())?;
            self.arms[side].iter().rev().for_each(|&inst| func.move_inst(inst, Position::End(arm)));
            Builder::at_end(func, arm, loc).jump(join);
            Some(arm)
        });

        let mut build = Builder::at_end(func, head, loc);
        let condition = build.freeze(condition);
        let branch = build.branch(condition, arms[0].unwrap_or(join), arms[1].unwrap_or(join));
        func.notes.copy_odds(known, branch);
        for &select in self.selects.iter().rev() {
            let incoming: [(BlockId, Value); 2] =
                [0, 1].map(|side| (arms[side].unwrap_or(head), func.args(select)[side + 1]));
            let old = func.result(select);
            let ty = func.ty(old);
            let phi = Builder::before(func, last).phi(ty, &incoming);
            func.pass_name(old, func.result(phi));
            func.replace_inst(select, &[func.result(phi)]);
        }
    }
}
