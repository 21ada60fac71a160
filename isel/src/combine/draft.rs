//! A rewrite that is built but not yet made: its instructions stand in the function, and nothing uses them.
//!
//! Both forms are priced on one region, which holds all that the rewrite adds and all that would die. A value with
//! other users does not die, and so counts in both prices.

use indexmap::{IndexMap, IndexSet};
use ir::{BlockId, Function, InstId, Op, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};

use super::combiner::Prices;
use super::{Combiner, Stages};
use crate::cost::Region;
use crate::legalize::is_legal;

/// How many users are followed to show that an instruction dies, besides one for each that the draft builds.
const DEATH_BUDGET: usize = 24;
/// How many users of a replaced value are priced with it.
const PRICED_USERS: usize = 4;

type InstSet = IndexSet<InstId, FxBuildHasher>;

/// Every instruction that is added to the function belongs to the draft, until that is committed or discarded.
#[must_use]
pub(super) struct Draft {
    /// Where the decision is reported.
    pub subject: InstId,
    /// The function's bound on instructions when the draft was opened.
    bound: usize,
    replacements: IndexMap<Value, Value, FxBuildHasher>,
    /// Found by [`Self::prices`].
    dying: InstSet,
}

impl Draft {
    pub fn new(func: &Function, subject: InstId) -> Self {
        Self { subject, bound: func.inst_bound(), replacements: IndexMap::default(), dying: InstSet::default() }
    }

    /// Every use of `old` is to be one of `new`, uses by the draft's own instructions too. `new` must dominate them.
    /// It may be replaced in turn.
    pub fn replace(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        if old != new {
            self.replacements.insert(old, new);
        }
    }

    /// `None` if the draft is not to be had: it is in unreachable code, or it is illegal after legalization.
    pub fn prices(&mut self, cx: &Combiner) -> Option<Prices> {
        let func = &*cx.func;
        cx.flow().cfg.is_reachable(func.block_of(self.subject)).then_some(())?;
        for index in (0..self.replacements.len()).rev() {
            self.replacements[index] = self.resolve(self.replacements[index]);
        }
        self.replacements.retain(|&old, _| func.use_count(old) > 0);
        self.dying = self.find_dying(func);
        let mut kept = func.insts_since(self.bound).filter(|inst| !self.dying.contains(inst));
        if cx.stage == Stages::LATE && !kept.all(|inst| is_legal(func, inst, cx.context.target)) {
            return None;
        }

        let mut region = self.region(cx);
        let before = cx.price(&region);
        self.replacements.iter().for_each(|(&old, &new)| region.substitute(old, new));
        Some(Prices { before, after: cx.price(&region) })
    }

    /// Follows [`Self::prices`].
    pub fn commit(self, func: &mut Function) {
        for (&old, &new) in &self.replacements {
            func.pass_name(old, new);
            func.replace_uses(old, new);
        }
        let operands = self.dying.iter().flat_map(|&inst| operand_insts(func, inst));
        let substitutes = self.replacements.values().filter_map(|&new| func.def_inst(new));
        let survivors: Vec<_> = operands.chain(substitutes).filter(|inst| !self.dying.contains(inst)).collect();
        self.dying.into_iter().for_each(|inst| func.remove_inst(inst));
        // The search for the dying has a budget, and a legal function has no dead instruction.
        survivors.into_iter().for_each(|inst| func.remove_if_dead(inst));
    }

    pub fn discard(self, func: &mut Function) {
        func.insts_since(self.bound).collect::<SmallVec<[_; 8]>>().into_iter().for_each(|inst| func.remove_inst(inst));
    }

    /// What will stand for `value`.
    pub fn resolve(&self, value: Value) -> Value {
        std::iter::successors(Some(value), |value| self.replacements.get(value).copied()).last().unwrap_or(value)
    }

    /// The instructions, old and new, that nothing would need.
    fn find_dying(&self, func: &Function) -> InstSet {
        let fates = self.replacements.iter().flat_map(|(&old, &new)| [(old, Fate::Replaced), (new, Fate::Needed)]);
        let budget = DEATH_BUDGET + func.inst_bound() - self.bound;
        let mut search = DeathSearch { func, fates: fates.collect(), dying: InstSet::default(), budget };

        let replaced = self.replacements.keys().filter_map(|&old| func.def_inst(old));
        let is_unused = |&inst: &InstId| func.is_dead(inst);
        let mut suspects: SmallVec<[_; 16]> = replaced.chain(func.insts_since(self.bound).filter(is_unused)).collect();
        while let Some(inst) = suspects.pop() {
            let known = search.dying.len();
            if search.condemn(inst).is_none() {
                search.dying.truncate(known);
            }
            suspects.extend(search.dying[known..].iter().flat_map(|&inst| operand_insts(func, inst)));
        }
        search.dying
    }

    /// The small loop, or else the block, in which the change runs most often, and the rest of the change with it.
    fn region(&self, cx: &Combiner) -> Region {
        let func = &*cx.func;
        let changed: InstSet = func.insts_since(self.bound).chain(self.dying.iter().copied()).collect();
        let hotter = |a: BlockId, b: BlockId| if a != b && cx.frequency(b) > cx.frequency(a) { b } else { a };
        let blocks = changed.iter().map(|&inst| func.block_of(inst));
        let hottest = blocks.reduce(hotter).unwrap_or(func.block_of(self.subject));

        let mut region = Region::small_loop(func, cx.flow(), hottest).unwrap_or_default();
        let header = region.header();
        let is_missing =
            |&inst: &InstId| !header.is_some_and(|header| cx.flow().loops.contains(header, func.block_of(inst)));
        let missing = changed.iter().copied().chain(self.neighbours(func, &changed)).filter(is_missing).collect();
        for inst in self.in_order(func, missing) {
            let (block, unit) = (func.block_of(inst), header.unwrap_or(hottest));
            let weight = match () {
                _ if block == unit => 1.0,
                _ if changed.contains(&inst) => cx.frequency(block) / cx.frequency(unit).max(f32::MIN_POSITIVE),
                _ => 0.0,
            };
            region.push(inst, weight);
        }
        region
    }

    /// What selection may merge with the changed instructions.
    fn neighbours(&self, func: &Function, changed: &InstSet) -> impl Iterator<Item = InstId> {
        let users = self.replacements.keys().flat_map(|&old| func.users(old).take(PRICED_USERS));
        // An index costs what the accesses through its address make of it.
        let users = users.flat_map(|user| {
            let address = matches!(func.op(user), Op::PtrAdd { .. }).then(|| func.result(user));
            address.into_iter().flat_map(|address| func.users(address).take(PRICED_USERS)).chain([user])
        });
        let is_plain = |&inst: &InstId| !matches!(func.op(inst), Op::Phi | Op::Switch | Op::Call(_) | Op::Invoke(_));
        changed.iter().flat_map(|&inst| operand_insts(func, inst)).chain(users).filter(is_plain)
    }

    /// Puts definitions before their uses in both forms of the code. Only phis close cycles, so they come first.
    fn in_order(&self, func: &Function, mut waiting: InstSet) -> SmallVec<[InstId; 16]> {
        let mut order = SmallVec::new();
        while let Some(root) = waiting.pop() {
            let mut path: SmallVec<[InstId; 16]> = smallvec![root];
            while let Some(&inst) = path.last() {
                let args = if func.op(inst) == Op::Phi { &[] } else { func.args(inst) };
                let inputs = args.iter().flat_map(|arg| [Some(arg), self.replacements.get(arg)]).flatten();
                match inputs.filter_map(|&input| func.def_inst(input)).find(|def| waiting.swap_remove(def)) {
                    Some(def) => path.push(def),
                    None => order.extend(path.pop()),
                }
            }
        }
        order
    }
}

#[derive(Clone, Copy)]
enum Fate {
    Replaced,
    Needed,
}

struct DeathSearch<'a> {
    func: &'a Function,
    fates: FxHashMap<Value, Fate>,
    dying: InstSet,
    budget: usize,
}

impl DeathSearch<'_> {
    /// Adds `suspect` and all that depends on it to the dying, or fails midway if any of that is needed. Following
    /// users, unlike counting them, sees through cycles of phis.
    fn condemn(&mut self, suspect: InstId) -> Option<()> {
        let (func, first) = (self.func, self.dying.len());
        self.dying.insert(suspect);
        let mut next = first;
        while let Some(&inst) = self.dying.get_index(next) {
            next += 1;
            (!func.op(inst).has_side_effects()).then_some(())?;
            for result in func.results(inst) {
                match self.fates.get(&result) {
                    Some(Fate::Replaced) => {}
                    Some(Fate::Needed) => return None,
                    None => func.users(result).try_for_each(|user| {
                        self.dying.insert(user);
                        (self.dying.len() - first <= self.budget).then_some(())
                    })?,
                }
            }
        }
        Some(())
    }
}

fn operand_insts(func: &Function, inst: InstId) -> impl Iterator<Item = InstId> {
    func.args(inst).iter().filter_map(|&arg| func.def_inst(arg))
}
