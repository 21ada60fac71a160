//! Finds the adders of a block that together compute one long sum.
//!
//! An adder keeps the total of what it takes: its sum stays in its column, and its carry counts in the next. So at any
//! point the results that no adder has taken yet, each with the weight of its column, add up to all addends so far. If
//! no column up to `c` holds two such results, the one in `c` is that digit of the total, in whatever order the addends
//! are added. A run of adders is a [`Sum`] if every result that is used outside of it is such a digit.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use ir::analysis::KnownBits;
use ir::{BinOp, BlockId, CastOp, Flags, Function, InstId, Op, OverflowOp, Signedness, Type, Value, fold};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// The power of the word that a value counts with. Only differences matter.
pub(super) type Column = i32;

/// How often each adder may be scanned, on average.
const SCANS: usize = 8;

pub(super) struct Sum {
    pub steps: Vec<Step>,
}

/// One adder.
pub(super) struct Step {
    pub inst: InstId,
    column: Column,
    /// What it takes from outside the sum.
    pub addends: SmallVec<[(Column, Addend); 2]>,
    /// The digits that are known after it, and used outside.
    pub digits: Vec<Digit>,
}

impl Step {
    /// The lowest digit of the total that this step may change.
    pub fn lowest_column(&self) -> Column {
        self.addends.iter().map(|&(column, _)| column).fold(self.column, Column::min)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Addend {
    /// A word or a flag.
    Word(Value),
    /// Both halves of a `MulWide`, in the column of the low one.
    Product(InstId),
}

pub(super) struct Digit {
    pub value: Value,
    pub column: Column,
    /// The position of the first instruction outside the sum that needs it.
    pub first_use: usize,
}

pub(super) struct Block {
    positions: FxHashMap<InstId, usize>,
    /// Of adders, and of products whose halves go to adders in neighbouring columns.
    columns: FxHashMap<InstId, Column>,
    /// The adder that takes each result of these. Any other use is one from outside.
    takers: FxHashMap<Value, InstId>,
    /// Sets of connected adders, in order, and how much of the last has been gone through.
    networks: Vec<Vec<InstId>>,
    done: usize,
    budget: usize,
}

/// The extension of a carry counts as an adder with one operand.
fn is_adder(func: &Function, inst: InstId, word: Type) -> bool {
    let adds = match func.op(inst) {
        Op::Cast(CastOp::ZExt) => func.ty(func.args(inst)[0]) == Type::I1,
        op => matches!(op, Op::Binary(BinOp::Add) | Op::Overflow(OverflowOp::UAdd) | Op::AddCarry),
    };
    adds && func.ty(func.result(inst)) == word
}

impl Block {
    pub fn new(func: &Function, block: BlockId, word: Type) -> Self {
        let adders: Vec<_> = func.insts(block).filter(|&inst| is_adder(func, inst, word)).collect();
        let positions: FxHashMap<_, _> = func.insts(block).zip(0..).collect();
        let (mut groups, mut takers) = (Groups::default(), FxHashMap::default());
        for &adder in &adders {
            for &arg in func.args(adder) {
                let Some(def) = func.def_inst(arg).filter(|def| positions.contains_key(def)) else { continue };
                let is_product = func.op(def) == Op::MulWide(Signedness::Unsigned)
                    && func
                        .results(def)
                        .all(|half| func.sole_user(half).is_some_and(|user| is_adder(func, user, word)));
                let rise = Column::from(arg != func.result(def));
                if (is_product || is_adder(func, def, word))
                    && !takers.contains_key(&arg)
                    && groups.join(def, adder, rise)
                {
                    takers.insert(arg, adder);
                }
            }
        }

        let (mut columns, mut networks) = (FxHashMap::default(), IndexMap::<_, Vec<_>, FxBuildHasher>::default());
        for inst in func.insts(block) {
            let (root, column) = groups.find(inst);
            if is_adder(func, inst, word) {
                networks.entry(root).or_default().push(inst);
                columns.insert(inst, column);
            } else if func.op(inst) == Op::MulWide(Signedness::Unsigned)
                && func.results(inst).all(|half| takers.contains_key(&half))
            {
                columns.insert(inst, column);
            }
        }
        let networks = networks.into_values().rev().collect();
        Self { positions, columns, takers, networks, done: 0, budget: SCANS * adders.len() }
    }

    /// What the rule has built since comes first: that is the safe guess for a use.
    pub fn position(&self, inst: InstId) -> usize {
        self.positions.get(&inst).copied().unwrap_or(0)
    }

    /// The next sum with several products, or with a carry that is added as a word. Each is as long as it can be.
    pub fn next_sum(&mut self, func: &Function) -> Option<Sum> {
        loop {
            let rest = &self.networks.last()?[self.done..];
            let (length, scanned) = Scan::new(func, self).longest_run(rest);
            self.budget = self.budget.checked_sub(scanned)?;
            let sum = Scan::new(func, self).into_sum(&rest[..length]);
            self.done += length.max(1);
            if length.max(1) >= rest.len() {
                (_, self.done) = (self.networks.pop(), 0);
            }
            let addends = sum.steps.iter().flat_map(|step| &step.addends);
            let detours = |step: &Step| {
                matches!(func.op(step.inst), Op::Cast(_)) && step.addends.is_empty() && step.digits.is_empty()
            };
            if sum.steps.iter().any(detours)
                || addends.filter(|(_, addend)| matches!(addend, Addend::Product(_))).count() > 1
            {
                return Some(sum);
            }
        }
    }
}

/// A union-find structure in which each member knows its column, counted from that of its root.
#[derive(Default)]
struct Groups {
    parents: FxHashMap<InstId, (InstId, Column)>,
    sizes: FxHashMap<InstId, usize>,
}

impl Groups {
    fn find(&self, inst: InstId) -> (InstId, Column) {
        let up =
            |&(inst, column): &(InstId, Column)| self.parents.get(&inst).map(|&(parent, rise)| (parent, column + rise));
        std::iter::successors(Some((inst, 0)), up).last().expect("the path has a start")
    }

    /// Puts `upper` that many columns above `lower`, unless it is known to be elsewhere.
    fn join(&mut self, lower: InstId, upper: InstId, rise: Column) -> bool {
        let ((a, below), (b, above)) = (self.find(lower), self.find(upper));
        let gap = below + rise - above;
        if a != b {
            let [a_size, b_size] = [a, b].map(|root| self.sizes.get(&root).copied().unwrap_or(1));
            let (child, root, gap) = if a_size < b_size { (a, b, -gap) } else { (b, a, gap) };
            self.parents.insert(child, (root, gap));
            self.sizes.insert(root, a_size + b_size);
        }
        a != b || gap == 0
    }
}

/// Goes through adders in order, and keeps track of the results that none has taken yet.
struct Scan<'a> {
    func: &'a Function,
    block: &'a Block,
    open: IndexMap<Value, Column, FxBuildHasher>,
    counts: FxHashMap<Column, u32>,
    /// The columns with several open results.
    crowded: BTreeSet<Column>,
    /// The products of which one half has been taken.
    half_taken: FxHashSet<InstId>,
    /// The lowest column whose carry is lost. Nothing is known of the digits above it.
    ceiling: Column,
    /// The open carries that a later adder takes. A sum does not end in the middle of a chain.
    loose_flags: usize,
    highest: Column,
}

impl<'a> Scan<'a> {
    fn new(func: &'a Function, block: &'a Block) -> Self {
        let (open, counts, crowded, half_taken, loose_flags) = Default::default();
        Self { func, block, open, counts, crowded, half_taken, loose_flags, ceiling: Column::MAX, highest: Column::MIN }
    }

    /// How many of the adders make a sum, and how many were looked at.
    fn longest_run(mut self, adders: &[InstId]) -> (usize, usize) {
        let mut length = 0;
        for (count, &adder) in (1..).zip(adders) {
            if self.func.is_removed(adder) || self.step(adder).is_none() {
                return (length, count);
            }
            if self.crowded.is_empty()
                && self.half_taken.is_empty()
                && self.loose_flags == 0
                && self.highest <= self.ceiling
            {
                length = count;
            }
        }
        (length, adders.len())
    }

    /// What later adders would have taken is used outside of this sum as well.
    fn into_sum(mut self, adders: &[InstId]) -> Sum {
        let mut steps: Vec<_> = adders.iter().map(|&adder| self.step(adder).expect("the run was scanned")).collect();
        let left = self
            .open
            .iter()
            .filter(|&(&value, _)| self.block.takers.contains_key(&value) && self.first_outside_use(value).is_none());
        let left: Vec<_> = left.map(|(&value, &column)| Digit { value, column, first_use: 0 }).collect();
        steps.last_mut().into_iter().zip([left]).for_each(|(last, left)| last.digits.extend(left));
        Sum { steps }
    }

    /// `None` if a result is used outside, and is no digit.
    fn step(&mut self, inst: InstId) -> Option<Step> {
        let (func, column) = (self.func, self.block.columns[&inst]);
        let addends = func.args(inst).iter().filter_map(|&arg| self.take(inst, arg, column)).collect();
        let carry = func.results(inst).nth(1).filter(|&carry| func.use_count(carry) > 0);
        if carry.is_none() && self.may_carry(inst) {
            self.ceiling = self.ceiling.min(column);
        }
        let mut digits = Vec::new();
        for (value, column) in [func.result(inst)].into_iter().chain(carry).zip(column..) {
            self.add_open(value, column);
            if let Some(first_use) = self.first_outside_use(value) {
                (column <= self.ceiling && self.crowded.first().is_none_or(|&first| first > column)).then_some(())?;
                digits.push(Digit { value, column, first_use });
            }
        }
        Some(Step { inst, column, addends, digits })
    }

    /// Gives the addend that the operand brings into the sum, if it is new to it.
    fn take(&mut self, adder: InstId, operand: Value, column: Column) -> Option<(Column, Addend)> {
        let (func, is_taker) = (self.func, self.block.takers.get(&operand) == Some(&adder));
        let product = func.def_inst(operand).filter(|&def| is_taker && matches!(func.op(def), Op::MulWide(_)));
        let product = product.and_then(|product| Some((product, *self.block.columns.get(&product)?)));
        if is_taker && self.open.swap_remove(&operand).is_some() {
            self.count(operand, column, false);
            product.inspect(|(product, _)| _ = self.half_taken.remove(product));
            return None;
        }
        // An earlier sum may have taken the other half, and then this one is a word like any other.
        let other_half = |product| func.results(product).zip(0..).find(|&(half, _)| half != operand);
        if let Some((product, low)) = product
            && let Some((other, rise)) = other_half(product)
            && self.block.position(self.block.takers[&other]) > self.block.position(adder)
        {
            self.half_taken.insert(product);
            self.add_open(other, low + rise);
            return Some((low, Addend::Product(product)));
        }
        (!fold::is_zero(func, operand)).then_some((column, Addend::Word(operand)))
    }

    fn add_open(&mut self, value: Value, column: Column) {
        self.open.insert(value, column);
        self.highest = self.highest.max(column);
        self.count(value, column, true);
    }

    fn count(&mut self, value: Value, column: Column, is_open: bool) {
        let count = self.counts.entry(column).or_default();
        *count = if is_open { *count + 1 } else { *count - 1 };
        _ = if *count > 1 { self.crowded.insert(column) } else { self.crowded.remove(&column) };
        if self.func.ty(value) == Type::I1 && self.block.takers.contains_key(&value) {
            self.loose_flags = if is_open { self.loose_flags + 1 } else { self.loose_flags - 1 };
        }
    }

    /// The splitter marks the step that it has proved not to carry. On a plain `add` the mark only promises poison.
    fn may_carry(&self, inst: InstId) -> bool {
        let func = self.func;
        let is_full = |&arg: &Value| func.ty(arg) != Type::I1 && !KnownBits::of(func, arg).is_non_negative();
        match func.op(inst) {
            Op::Cast(_) => false,
            Op::Overflow(_) | Op::AddCarry if func.flags(inst).contains(Flags::NUW) => false,
            _ => func.args(inst).iter().any(is_full),
        }
    }

    fn first_outside_use(&self, value: Value) -> Option<usize> {
        let (func, mut taker) = (self.func, self.block.takers.get(&value).copied());
        let home = func.block_of(func.def_inst(value)?);
        let is_later = |user| func.block_of(user) != home || func.op(user) == Op::Phi;
        let outside = func.users(value).filter(|&user| taker.take_if(|taker| *taker == user).is_none());
        outside.map(|user| if is_later(user) { usize::MAX } else { self.block.position(user) }).min()
    }
}
