//! The values that a loop's counter takes, proved from the tests that guard the loop and that let it go round again.
//!
//! No flag is relied on. Numbers are read as signed, and a range is given only if nothing in it wraps.

use std::ops::RangeInclusive;

use super::{Cfg, Dominators, KnownBits};
use crate::{BinOp, BlockId, CastOp, Flags, Function, InstId, IntPredicate, Op, Signedness, Value};

/// How many dominators of an edge are searched for tests.
const MAX_GUARDS: usize = 8;

pub struct CounterRanges<'a> {
    pub func: &'a Function,
    pub cfg: &'a Cfg,
    pub dominators: &'a Dominators,
}

/// `value = phi [start, next]`, where `next = value + step`.
#[derive(Clone, Copy)]
pub struct Counter {
    value: Value,
    start: Value,
    next: Value,
    step: i128,
    header: BlockId,
    entering: BlockId,
    latch: BlockId,
}

/// A comparison that is known to hold.
type Fact = (Value, IntPredicate, Value);

impl Counter {
    /// The counter that `value` is a constant away from, and that constant.
    pub fn near(func: &Function, value: Value) -> Option<(Self, i128)> {
        let (base, offset) = plus_constant(func, value).unwrap_or((value, 0));
        let phi = func.def_inst(base).filter(|&inst| func.op(inst) == Op::Phi && func.args(inst).len() == 2)?;
        let counter = Self::with_latch(func, phi, 0).or_else(|| Self::with_latch(func, phi, 1))?;
        func.ty(value).is_int().then_some((counter, offset))
    }

    fn with_latch(func: &Function, phi: InstId, index: usize) -> Option<Self> {
        let (value, args, blocks) = (func.result(phi), func.args(phi), func.targets(phi));
        let (_, step) = plus_constant(func, args[index]).filter(|&(base, step)| base == value && step != 0)?;
        let (header, entering, latch) = (func.block_of(phi), blocks[1 - index], blocks[index]);
        Some(Self { value, start: args[1 - index], next: args[index], step, header, entering, latch })
    }
}

impl CounterRanges<'_> {
    /// The range of the counter's phi plus `offset`.
    pub fn of(&self, counter: Counter, offset: i128) -> Option<RangeInclusive<i128>> {
        let start = self.on_entry(counter, counter.start)?;
        let mut facts = self.facts(counter.latch, counter.header);
        let range = facts.find_map(|fact| self.limited_by(counter, &start, fact))?;
        let room = signed_range(self.func.ty(counter.value).bits().min(i64::BITS));
        let fits = |shift: i128| room.contains(&(range.start() + shift)) && room.contains(&(range.end() + shift));
        (fits(counter.step) && fits(offset)).then(|| range.start() + offset..=range.end() + offset)
    }

    /// The range of the phi, if this fact holds whenever the loop goes round.
    fn limited_by(&self, counter: Counter, start: &RangeInclusive<i128>, fact: Fact) -> Option<RangeInclusive<i128>> {
        use IntPredicate::*;
        let (tested, predicate, bound) = fact;
        let lead = if tested == counter.next { counter.step } else { (tested == counter.value).then_some(0)? };
        let limit = self.on_entry(counter, bound)?;
        let is_rising = counter.step > 0;
        let last_passed = match predicate {
            Ult | Ule | Ugt | Uge if *limit.start() < 0 => return None,
            Ne if !self.meets(counter, start, lead, bound, &limit) => return None,
            Slt | Ult | Ne if is_rising => limit.end() - 1,
            Sle | Ule if is_rising => *limit.end(),
            Sgt | Ugt | Ne if !is_rising => limit.start() + 1,
            Sge | Uge if !is_rising => *limit.start(),
            _ => return None,
        };
        let last = last_passed - lead + counter.step;
        let range =
            if is_rising { *start.start()..=last.max(*start.end()) } else { last.min(*start.start())..=*start.end() };
        // Below zero, a falling counter would pass an unsigned test again.
        (!matches!(predicate, Ugt | Uge) || range.start() + lead >= 0).then_some(range)
    }

    /// Whether the tested value, which is `lead` ahead of the phi, is sure to hit `bound` before it gets past.
    fn meets(
        &self,
        counter: Counter,
        start: &RangeInclusive<i128>,
        lead: i128,
        bound: Value,
        limit: &RangeInclusive<i128>,
    ) -> bool {
        let is_fixed = |value| {
            let def = self.func.def_inst(value);
            def.is_none_or(|def| self.dominators.dominates(self.func.block_of(def), counter.entering))
        };
        let (gap, low, high) = match counter.step > 0 {
            true => (limit.start() - start.end(), counter.start, bound),
            false => (start.start() - limit.end(), bound, counter.start),
        };
        let are_constants = start.start() == start.end() && limit.start() == limit.end();
        is_fixed(unextended(self.func, bound).0)
            && (counter.step.abs() == 1 || are_constants && gap % counter.step == 0)
            && (gap >= lead.abs() || counter.step.abs() == 1 && self.is_below_on_entry(counter, low, high))
    }

    fn is_below_on_entry(&self, counter: Counter, low: Value, high: Value) -> bool {
        self.facts(counter.entering, counter.header).any(|(a, predicate, b)| {
            let number = |value| same_number(self.func, value, predicate.signedness());
            let orders_as_signed = predicate == IntPredicate::Slt
                || predicate == IntPredicate::Ult && KnownBits::of(self.func, high).is_non_negative();
            orders_as_signed && [a, b].map(number) == [low, high].map(number)
        })
    }

    /// What the value's bits allow, less what the guards of the loop rule out at its low end.
    fn on_entry(&self, counter: Counter, value: Value) -> Option<RangeInclusive<i128>> {
        use IntPredicate::*;
        let (func, (narrow, extension)) = (self.func, unextended(self.func, value));
        let (mut low, high) = match (func.as_i64(value), extension) {
            (Some(constant), _) => return Some(constant.into()..=constant.into()),
            (_, Some(Signedness::Signed)) => {
                signed_range(Some(func.ty(narrow).bits()).filter(|&bits| bits <= i64::BITS)?).into_inner()
            }
            _ => (0, KnownBits::of(func, value).max().to_i64().filter(|&most| most >= 0)?.into()),
        };
        for (tested, predicate, constant) in self.facts(counter.entering, counter.header) {
            let Some(constant @ 0..) = func.as_i64(constant).map(i128::from) else { continue };
            low = low.max(match predicate {
                _ if tested != value && tested != narrow => continue,
                Ugt | Uge | Ne if low < 0 => continue,
                Sgt | Ugt => constant + 1,
                Sge | Uge => constant,
                Ne if constant == low => constant + 1,
                _ => continue,
            });
        }
        Some(low..=high)
    }

    /// What holds whenever the edge is taken. Each comparison comes in both orders.
    fn facts(&self, from: BlockId, to: BlockId) -> impl Iterator<Item = Fact> {
        let above = std::iter::successors(Some(from), |&block| self.dominators.immediate(block)).take(MAX_GUARDS);
        let sole_edges = above.filter_map(|block| match self.cfg.predecessors(block) {
            &[sole] => Some((sole, block)),
            _ => None,
        });
        let facts =
            [(from, to)].into_iter().chain(sole_edges).filter_map(|(from, to)| fact_on_edge(self.func, from, to));
        facts.flat_map(|(a, predicate, b)| [(a, predicate, b), (b, predicate.swapped(), a)])
    }
}

fn fact_on_edge(func: &Function, from: BlockId, to: BlockId) -> Option<Fact> {
    let branch = func.terminator(from);
    let (Op::Branch, &[then, otherwise]) = (func.op(branch), func.targets(branch)) else { return None };
    let (Op::ICmp(predicate), &[a, b]) = func.expr(func.args(branch)[0])? else { return None };
    (then != otherwise).then_some((a, if then == to { predicate } else { predicate.inverse() }, b))
}

fn plus_constant(func: &Function, value: Value) -> Option<(Value, i128)> {
    let [base, constant] = func.match_op(value, Op::Binary(BinOp::Add))?;
    Some((base, func.as_i64(constant)?.into()))
}

fn unextended(func: &Function, value: Value) -> (Value, Option<Signedness>) {
    match func.expr(value) {
        Some((Op::Cast(CastOp::ZExt), &[narrow])) => (narrow, Some(Signedness::Unsigned)),
        Some((Op::Cast(CastOp::SExt), &[narrow])) => (narrow, Some(Signedness::Signed)),
        _ => (value, None),
    }
}

/// The value without an extension that leaves it the same number in this reading.
fn same_number(func: &Function, value: Value, reading: Signedness) -> Value {
    let (narrow, extension) = unextended(func, value);
    let is_non_negative = func.def_inst(value).is_some_and(|def| func.flags(def).contains(Flags::NNEG));
    if extension == Some(reading) || is_non_negative { narrow } else { value }
}

fn signed_range(bits: u32) -> RangeInclusive<i128> {
    -(1 << (bits - 1))..=(1 << (bits - 1)) - 1
}
