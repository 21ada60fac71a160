//! Turns the many spellings of a carry or a borrow into chains of `AddCarry` and `SubBorrow`.
//!
//! | File | Job |
//! |---|---|
//! | `compares`, `wide` | carries that are spelled as compares, and as the top half of a wider sum |
//! | `fuse` | two additions that make one limb |
//! | `sums` | flags that are added to a number |
//! | `bits` | the proof that a carry-in is 0 or 1, through phis too |
//! | `schedule` | moves other arithmetic out of a chain's way |
//!
//! One step is often no gain until the next is made, and a loop's carry is known to be a bit only once the loop has been
//! rewritten. So the rule rewrites whole blocks in place and prices them afterwards. If a block is no cheaper, or a
//! guess about a phi fails, it starts again from a copy of the function and leaves that one out.

mod bits;
mod compares;
mod fuse;
mod schedule;
mod sums;
mod wide;

use std::ops::{Mul, Neg};

use ir::analysis::SimpleLoop;
use ir::{BinOp, BlockId, Builder, CastOp, Function, InstId, IntPredicate, Op, OverflowOp, Type, Value, fold};
use rustc_hash::FxHashSet;

use super::combiner::Prices;
use super::{Action, Combiner, Rule, Stages, count_down};
use crate::Context;
use crate::cost::{self, Flow, Region};
use crate::legality::Operation;
use bits::{Bit, Guess};

/// Visit budgets: how deep a match looks, how many of a value's users, and how many instructions along a block.
const MAX_DEPTH: u32 = 5;
const MAX_USERS: usize = 8;
const MAX_SPAN: usize = 256;
const MAX_ATTEMPTS: usize = 4;

pub(super) const RULE: Rule = Rule {
    name: "carry",
    summary: "make carries and borrows, however they are spelled, into chains that stay in the flag",
    stages: Stages::all(),
    trigger: |op| {
        use {BinOp::*, CastOp::*, IntPredicate::*};
        is_step(op) || matches!(op, Op::ICmp(Ult | Ugt) | Op::Cast(ZExt | SExt) | Op::Binary(LShr | AShr))
    },
    action: Action::All(apply),
};

fn apply(cx: &mut Combiner, candidates: &[InstId]) {
    let func = &*cx.func;
    let mut blocks: Vec<_> =
        candidates.iter().filter(|&&inst| is_promising(func, inst)).map(|&inst| func.block_of(inst)).collect();
    blocks.sort_unstable();
    blocks.dedup();

    let (mut remaining, mut refuted) = (blocks.clone(), FxHashSet::default());
    for _ in 0..MAX_ATTEMPTS {
        if attempt(cx, &mut remaining, &mut refuted) {
            break;
        }
    }
    if cx.stage == Stages::LATE {
        blocks.into_iter().for_each(|block| clear_the_way(cx, block));
    }
}

fn is_promising(func: &Function, inst: InstId) -> bool {
    let is_sum = |&arg: &Value| matches!(func.expr(arg), Some((Op::Binary(BinOp::Add | BinOp::Sub), _)));
    match (func.op(inst), func.args(inst)) {
        (Op::Cast(_), &[flag]) => func.ty(flag) == Type::I1,
        (Op::ICmp(_), args) => args.iter().any(is_sum),
        (Op::Binary(_), [sum, amount]) => {
            is_sum(sum)
                && func.as_u64(*amount).is_some_and(|amount| amount.saturating_mul(2) >= func.ty(*sum).bits().into())
        }
        _ => true,
    }
}

/// Rewrites the blocks, and says whether that stands. If not, the function is as it was, and the lists say what to avoid.
fn attempt(cx: &mut Combiner, blocks: &mut Vec<BlockId>, refuted: &mut FxHashSet<InstId>) -> bool {
    let mut rewriter = Rewriter::new(cx.func, cx.context, cx.stage, refuted);
    let changes: Vec<_> = blocks.iter().filter_map(|&block| Some((block, rewriter.rewrite_block(block)?))).collect();
    let failures = rewriter.prove_guesses();
    let Some(original) = rewriter.original else { return true };
    for inst in cx.func.insts_since(original.inst_bound()).collect::<Vec<_>>() {
        cx.func.remove_if_dead(inst);
    }
    if !failures.is_empty() {
        refuted.extend(failures);
        *cx.func = original;
        return false;
    }

    let price = |func: &Function, block| cost::price(func, cx.context, &region_of(func, cx.flow(), block));
    let changes = changes.into_iter().filter(|&(block, _)| cx.flow().cfg.is_reachable(block));
    let priced = changes
        .map(|(block, place)| (block, place, Prices { before: price(&original, block), after: price(cx.func, block) }));
    let (gains, losses): (Vec<_>, Vec<_>) = priced.partition(|(.., prices)| prices.after < prices.before);
    for &(_, place, prices) in if losses.is_empty() { &gains } else { &losses } {
        cx.decide(place, prices);
    }
    if !losses.is_empty() {
        blocks.retain(|block| losses.binary_search_by_key(block, |loss| loss.0).is_err());
        *cx.func = original;
    }
    losses.is_empty()
}

fn region_of(func: &Function, flow: &Flow, block: BlockId) -> Region {
    match flow.loops.header_of(block) {
        Some(header) if flow.loops.body(header) == [block] => Region::of_loop(func, flow, header),
        _ => Region::small_loop(func, flow, block).unwrap_or_else(|| Region::of_insts(func.insts(block))),
    }
}

/// A compare at the end of a loop would overwrite the carry of its next round, and a count down to zero does not.
fn clear_the_way(cx: &mut Combiner, block: BlockId) {
    let func = &*cx.func;
    let takes_carry = |phi| {
        func.users(func.result(phi)).take(MAX_USERS).any(|user| matches!(func.op(user), Op::AddCarry | Op::SubBorrow))
    };
    let carries_flag = |phi| func.ty(func.result(phi)) == Type::I1 && takes_carry(phi);
    if func.successors(block).contains(&block) && func.phis(block).any(carries_flag) && cx.context.target.has_flags() {
        let (func, Flow { cfg, loops, .. }, context) = cx.parts();
        if let Some(simple) = SimpleLoop::new(func, cfg, loops, block) {
            count_down::rewrite(func, context, &simple);
        }
    }
    schedule::gather_chains(cx.func, block);
}

fn is_step(op: Op) -> bool {
    matches!(op, Op::Overflow(OverflowOp::UAdd | OverflowOp::USub) | Op::AddCarry | Op::SubBorrow)
}

/// The carry or borrow out of a step.
fn flag_of(func: &Function, step: InstId) -> Value {
    func.results(step).at(1)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sign {
    Plus,
    Minus,
}

impl Sign {
    fn unit(self) -> i64 {
        if self == Self::Plus { 1 } else { -1 }
    }

    /// The operation that takes a word and a flag with this sign.
    fn step(self) -> Op {
        if self == Self::Plus { Op::AddCarry } else { Op::SubBorrow }
    }
}

impl Neg for Sign {
    type Output = Self;

    fn neg(self) -> Self {
        self * Self::Minus
    }
}

impl Mul for Sign {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        if self == other { Self::Plus } else { Self::Minus }
    }
}

struct Rewriter<'a> {
    func: &'a mut Function,
    cx: &'a Context<'a>,
    stage: Stages,
    /// The function as it was, copied before the first change.
    original: Option<Function>,
    /// The first instruction of the current block that was rewritten.
    first_change: Option<InstId>,
    guesses: Vec<Guess>,
    /// Phis that are not to be guessed again.
    refuted: &'a FxHashSet<InstId>,
    /// Results of `AddCarry`s whose three operands add up to no more than two words could.
    two_word_sums: FxHashSet<Value>,
    order: sums::Order,
}

impl<'a> Rewriter<'a> {
    fn new(func: &'a mut Function, cx: &'a Context<'a>, stage: Stages, refuted: &'a FxHashSet<InstId>) -> Self {
        let (original, first_change, guesses, two_word_sums, order) = Default::default();
        Self { func, cx, stage, original, first_change, guesses, refuted, two_word_sums, order }
    }

    /// Gives the place of the first change, if there is one.
    fn rewrite_block(&mut self, block: BlockId) -> Option<InstId> {
        for inst in self.func.insts(block).collect::<smallvec::SmallVec<[_; 32]>>() {
            if !self.func.is_removed(inst) {
                let is_first = self.first_change.is_none();
                self.rewrite(inst);
                // The decision is shown at the instruction that started it, wherever the new ones have gone.
                if is_first && self.first_change.is_some() {
                    self.first_change = Some(inst);
                }
            }
        }
        // Adding a flag to a number hides it from the steps above, so that waits until wide sums have been split.
        if self.stage == Stages::LATE {
            self.add_flags_directly(block);
        }
        self.first_change.take()
    }

    fn rewrite(&mut self, inst: InstId) {
        match self.func.op(inst) {
            Op::ICmp(_) | Op::Binary(BinOp::And) if let Some(step) = self.recognize_compare(inst) => {
                self.fuse_around(step)
            }
            Op::Select => _ = self.recognize_choice(inst),
            Op::Overflow(_) if is_step(self.func.op(inst)) && self.is_limb(self.func.ty(self.func.result(inst))) => {
                self.fuse_around(inst)
            }
            Op::Binary(BinOp::Add | BinOp::Sub)
                if self.stage == Stages::EARLY && sums::is_whole_sum(self.func, inst) =>
            {
                self.narrow_wide_sum(inst)
            }
            Op::ICmp(_) | Op::Cast(_) | Op::Binary(_) if self.first_change.is_some() && !self.func.is_removed(inst) => {
                self.tidy_bit(inst)
            }
            _ => {}
        }
    }

    /// Whether the target adds numbers of this type with a carry, or will once they are split into words.
    fn is_limb(&self, ty: Type) -> bool {
        let target = self.cx.target;
        let is_split = self.stage == Stages::EARLY && ty.bits() <= 64 && ty.bits().is_multiple_of(target.word().bits());
        ty.is_int() && (is_split || target.is_register_type(ty) && target.supports(Operation::on(Op::AddCarry, ty)))
    }

    /// Every change starts here.
    fn before(&mut self, inst: InstId) -> Builder<'_> {
        self.original.get_or_insert_with(|| self.func.clone());
        self.first_change.get_or_insert(inst);
        Builder::before(self.func, inst).folding()
    }

    /// Also removes what dies, and folds the users of a new constant.
    fn replace(&mut self, old: Value, new: Value) {
        let mut pending = vec![(old, new)];
        while let Some((old, new)) = pending.pop() {
            let user = self.func.sole_user(old).filter(|_| self.func.as_constant(new).is_some());
            self.func.pass_name(old, new);
            self.func.replace_uses(old, new);
            self.func.def_inst(old).into_iter().for_each(|def| self.func.remove_if_dead(def));
            if let Some(user) = user.filter(|&user| !self.func.is_removed(user) && self.func.op(user) != Op::Phi) {
                let (op, args, results) = (self.func.op(user), self.func.args(user).to_vec(), self.func.results(user));
                let types: Vec<_> = results.clone().map(|result| self.func.ty(result)).collect();
                let folded =
                    (!op.has_side_effects()).then(|| fold::simplify(&mut self.before(user), op, &args, &types));
                pending.extend(results.zip(folded.flatten().unwrap_or_default()));
            }
        }
    }

    fn replace_results(&mut self, step: InstId, result: Value, flag: Value) {
        let (old_result, old_flag) = (self.func.result(step), flag_of(self.func, step));
        self.replace(old_flag, flag);
        self.replace(old_result, result);
    }

    /// Which of two instructions of one block comes first, if they are near each other.
    fn earlier(&self, a: InstId, b: InstId) -> Option<InstId> {
        let follows = |first, second| {
            std::iter::successors(Some(first), |&inst| self.func.next_inst(inst))
                .take(MAX_SPAN)
                .any(|inst| inst == second)
        };
        [(a, b), (b, a)].into_iter().find(|&(first, second)| follows(first, second)).map(|(first, _)| first)
    }
}
