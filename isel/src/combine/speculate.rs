//! Before: a branch to one or two arms that meet again. After: both arms, and a select for each phi.
//!
//! The canonical form does this only for the cheapest arms. Here an arm may cost as much as the branch and its
//! expected mispredictions do. [`ir::canon::diamond`] knows what is safe to run either way, and makes the change.
//! The selects are marked `!unpredictable`, so that neither `unselect` nor a selector makes a branch of them again.

use ir::analysis::Cfg;
use ir::canon::diamond::{Diamond, flatten_all, is_safe_to_speculate};
use ir::edges::EdgeEdits;
use ir::{BlockId, Builder, Function, InstId, Op, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::combiner::Prices;
use super::draft::Draft;
use super::odds::OddsRange;
use super::{Action, Combiner, Rule, Stages};
use crate::cost::{Predictability, Region};

const MAX_ARM_LENGTH: usize = 32;
const MAX_PHIS: usize = 32;
/// A flattened diamond may be the arm of another, this many deep.
const MAX_ROUNDS: usize = 4;

pub(super) const RULE: Rule = Rule {
    name: "speculate",
    summary: "run both arms of a branch and select, where mispredictions cost more",
    stages: Stages::EARLY,
    trigger: |op| matches!(op, Op::Branch),
    action: Action::All(apply),
};

/// Flattening makes the analyses stale, so each round decides all of its diamonds first.
fn apply(cx: &mut Combiner, branches: &[InstId]) {
    if !branches.iter().any(|&branch| cx.func.targets(branch).iter().any(|&block| may_be_arm(cx.func, block))) {
        return;
    }
    let mut verdicts = FxHashMap::<InstId, bool>::default();
    for _ in 0..MAX_ROUNDS {
        let cfg = without_unreachable_blocks(cx);
        let mut is_worthwhile = false;
        for diamond in diamonds(cx.func, &cfg) {
            let branch = diamond.branch(cx.func);
            is_worthwhile |= *verdicts.entry(branch).or_insert_with(|| {
                let prices = prices(cx, &diamond);
                cx.decide(branch, prices)
            });
        }
        if !is_worthwhile {
            return;
        }
        flatten_all(cx.func, &cfg, MAX_ARM_LENGTH, |func, diamond| {
            let branch = diamond.branch(func);
            let is_taken = verdicts.get(&branch) == Some(&true);
            func.notes.unpredictable.extend(is_taken.then_some(branch));
            is_taken
        });
        cx.forget_flow();
    }
}

/// Spares most functions the analyses.
fn may_be_arm(func: &Function, block: BlockId) -> bool {
    let stop = func.insts(block).take(MAX_ARM_LENGTH + 1).find(|&inst| !is_safe_to_speculate(func, inst));
    stop.is_some_and(|inst| func.op(inst) == Op::Jump)
}

fn without_unreachable_blocks(cx: &mut Combiner) -> Cfg {
    let cfg = Cfg::new(cx.func);
    if cx.func.blocks().all(|block| cfg.is_reachable(block)) {
        return cfg;
    }
    cx.forget_flow();
    EdgeEdits::default().finish(cx.func)
}

fn diamonds(func: &mut Function, cfg: &Cfg) -> Vec<Diamond> {
    let mut found = Vec::new();
    flatten_all(func, cfg, MAX_ARM_LENGTH, |func, diamond| {
        found.extend(func.phis(diamond.join).nth(MAX_PHIS).is_none().then_some(*diamond));
        false
    });
    found
}

fn prices(cx: &mut Combiner, diamond: &Diamond) -> Prices {
    let branch = diamond.branch(cx.func);
    let odds = OddsRange::of(cx.func, cx.flow(), branch).best;
    let mut region = region(cx, diamond, odds.predictability);
    let weight = region.weight(branch).expect("the region holds the end of the head");
    let weigh_arms = |func: &Function, region: &mut Region, shares: [f32; 2]| {
        for (side, share) in shares.into_iter().enumerate() {
            diamond.arm_insts(func, side).for_each(|inst| region.set_weight(inst, weight * share));
        }
    };
    region.set_odds(branch, odds);
    weigh_arms(cx.func, &mut region, [odds.probability, 1.0 - odds.probability]);
    let before = cx.price(&region);

    let draft = Draft::new(cx.func, branch);
    region.omit(branch);
    weigh_arms(cx.func, &mut region, [1.0; 2]);
    for (phi, operands) in diamond.choices(cx.func).collect::<SmallVec<[_; 4]>>() {
        sketch_select(cx.func, &mut region, diamond, phi, operands);
    }
    let after = cx.price(&region);
    draft.discard(cx.func);
    Prices { before, after }
}

/// A regular branch costs so little that the slack around it, which is only a guess, would decide. It is priced alone.
fn region(cx: &Combiner, diamond: &Diamond, predictability: Predictability) -> Region {
    let arms = diamond.arms.into_iter().flatten();
    let blocks: SmallVec<[BlockId; 4]> = [diamond.head].into_iter().chain(arms).chain([diamond.join]).collect();
    match predictability {
        Predictability::Regular => Region::between(cx.func, cx.flow(), &blocks, 1),
        _ => Region::around_blocks(cx.func, cx.flow(), &blocks),
    }
}

/// Puts a select after both arms, and in place of `phi` one that takes the select from either side.
fn sketch_select(func: &mut Function, region: &mut Region, diamond: &Diamond, phi: InstId, operands: [Value; 2]) {
    let (branch, sources) = (diamond.branch(func), diamond.sources());
    let (condition, old) = (func.args(branch)[0], func.result(phi));
    let chosen = Builder::before(func, branch).select(condition, operands[0], operands[1]);
    let incoming = func.incoming(phi).map(|(from, value)| (from, if sources.contains(&from) { chosen } else { value }));
    let (incoming, ty): (SmallVec<[_; 4]>, _) = (incoming.collect(), func.ty(old));
    let new = Builder::before(func, phi).phi(ty, &incoming);

    let ends = sources.map(|source| func.terminator(source));
    let last_end = region.insts().filter(|inst| ends.contains(inst)).last().unwrap_or(branch);
    let select = func.def_inst(chosen).expect("the builder does not fold");
    region.insert_before(last_end, select);
    region.set_weight(select, region.weight(branch).unwrap_or(1.0));
    region.insert_before(phi, new);
    region.substitute(old, func.result(new));
}
