//! Flags that are added to a number whose own carry nobody needs.
//!
//! Before: `add (add a, zext c1), zext c2`. After: `add.carry (add.carry a, 0, c1), 0, c2`, each beside its flag, which
//! then never leaves the flags register.

use cranelift_entity::SecondaryMap;
use ir::{BinOp, BlockId, Function, InstId, IntPredicate, Op, OverflowOp, Type, Value, fold};
use smallvec::{SmallVec, smallvec};

use super::fuse::is_carry_word;
use super::{Bit, Rewriter, Sign, flag_of, is_step};

/// How many addends one sum is searched for.
const MAX_TERMS: usize = 12;

#[derive(Clone, Copy)]
pub(super) struct Term {
    /// A word or a flag.
    pub value: Value,
    pub sign: Sign,
}

type Terms = SmallVec<[Term; 4]>;

/// The operands of an instruction that only adds and subtracts them, modulo its width.
pub(super) fn terms_of(func: &Function, inst: InstId) -> Option<Terms> {
    let sign = match func.op(inst) {
        Op::Binary(BinOp::Add) | Op::Overflow(OverflowOp::UAdd) | Op::AddCarry => Sign::Plus,
        Op::Binary(BinOp::Sub) | Op::Overflow(OverflowOp::USub) | Op::SubBorrow => Sign::Minus,
        _ => return None,
    };
    let is_plain =
        func.results(inst).skip(1).all(|flag| func.use_count(flag) == 0) && func.ty(func.result(inst)) != Type::I1;
    let signs = [Sign::Plus, sign, sign];
    is_plain.then(|| func.args(inst).iter().zip(signs).map(|(&value, sign)| Term { value, sign }).collect())
}

/// Whether the instruction is a sum, and no mere part of a larger one.
pub(super) fn is_whole_sum(func: &Function, inst: InstId) -> bool {
    let is_part_of = |user| func.block_of(user) == func.block_of(inst) && terms_of(func, user).is_some();
    terms_of(func, inst).is_some() && !func.sole_user(func.result(inst)).is_some_and(is_part_of)
}

/// The addends of a sum and of the sums in it that nothing else needs, and the number of those sums.
pub(super) fn flatten(func: &Function, root: InstId) -> (Terms, usize) {
    let (mut pending, mut leaves, mut count): (Terms, Terms, _) =
        (terms_of(func, root).unwrap_or_default(), smallvec![], 1);
    while let Some(term) = pending.pop() {
        let is_inner = |&def: &InstId| {
            func.result(def) == term.value
                && func.use_count(term.value) == 1
                && func.block_of(def) == func.block_of(root)
                && count < MAX_TERMS
        };
        match func.def_inst(term.value).filter(is_inner).and_then(|def| terms_of(func, def)) {
            Some(inner) => {
                pending.extend(inner.into_iter().map(|inner| Term { sign: term.sign * inner.sign, ..inner }));
                count += 1;
            }
            None if fold::is_zero(func, term.value) => {}
            None => leaves.push(term),
        }
    }
    (leaves, count)
}

/// Numbers a block's instructions in order, from 1. Most new ones have none.
pub(super) type Order = SecondaryMap<InstId, usize>;

impl Rewriter<'_> {
    pub(super) fn add_flags_directly(&mut self, block: BlockId) {
        let insts: Vec<_> = self.func.insts(block).collect();
        insts.iter().zip(1..).for_each(|(&inst, number)| self.order[inst] = number);
        for inst in insts {
            if !self.func.is_removed(inst)
                && is_whole_sum(self.func, inst)
                && self.is_limb(self.func.ty(self.func.result(inst)))
            {
                self.rebuild_sum(inst);
            }
        }
    }

    fn rebuild_sum(&mut self, root: InstId) {
        let (func, block) = (&*self.func, self.func.block_of(root));
        let (terms, instructions) = flatten(func, root);
        let (mut words, mut flags, mut extensions) = (Terms::new(), Terms::new(), 0);
        for term in terms {
            match Bit::of(func, term.value) {
                _ if func.ty(term.value) == Type::I1 => flags.push(term),
                Some(bit) if func.use_count(term.value) == 1 && self.is_in_flags(bit.flag, block) => {
                    flags.push(Term { value: bit.flag, sign: term.sign * bit.sign });
                    extensions += 1;
                }
                _ => words.push(term),
            }
        }
        let needed = flags.len().max(words.len().saturating_sub(1));
        if flags.is_empty() || extensions == 0 && needed >= instructions || words.len() + flags.len() < 2 {
            return;
        }

        flags.sort_by_key(|flag| self.position(flag.value, root));
        words.sort_by_key(|word| is_carry_word(func, word.value));
        let total = self.add_each_flag(root, &flags, &mut words);
        let build = &mut self.before(root);
        let op = |sign| if sign == Sign::Plus { BinOp::Add } else { BinOp::Sub };
        let total = words.iter().fold(total, |total, word| build.binary(op(word.sign), total, word.value));
        if let Some(def) = self.func.def_inst(total).filter(|&def| self.order[def] == 0) {
            self.order[def] = self.order[root];
        }
        self.replace(self.func.result(root), total);
    }

    /// Adds each flag where it is made, together with words that exist by then. The last waits at the root for any
    /// word, and `schedule` then brings it to its flag.
    fn add_each_flag(&mut self, root: InstId, flags: &[Term], words: &mut Terms) -> Value {
        let ty = self.func.ty(self.func.result(root));
        let (mut total, mut now, mut place) = (None, 0, self.func.first_after_phis(self.func.block_of(root)));
        for (index, &Term { value: flag, sign }) in flags.iter().enumerate() {
            let made = self.position(flag, root);
            if index + 1 == flags.len() || made == self.order[root] {
                (now, place) = (self.order[root], root);
            } else if made > now {
                let after = self.func.def_inst(flag).and_then(|def| self.func.next_inst(def));
                (now, place) = (made, after.expect("the root comes later"));
            }
            let mut take = |sign| {
                let found =
                    words.iter().position(|word| word.sign == sign && self.position(word.value, root) <= now)?;
                Some(words.remove(found).value)
            };
            let operands = [total.or_else(|| take(Sign::Plus)), take(sign)];
            let flag = self.as_borrow(flag, place);
            let build = &mut self.before(place);
            let [a, b] = operands.map(|operand| operand.unwrap_or_else(|| build.zero(ty)));
            total = Some(build.pair(sign.step(), &[a, b, flag], [ty, Type::I1]).0);
        }
        total.expect("there is a flag")
    }

    /// The number of an instruction by which an addend of `root` surely exists, or 0 if the block starts with it.
    fn position(&self, value: Value, root: InstId) -> usize {
        let is_local =
            |&def: &InstId| self.func.block_of(def) == self.func.block_of(root) && self.func.op(def) != Op::Phi;
        let def = self.func.def_inst(value).filter(is_local);
        def.map_or(0, |def| if self.order[def] == 0 { self.order[root] } else { self.order[def] })
    }

    /// Whether this block computes the flag as a carry, or could.
    fn is_in_flags(&self, flag: Value, block: BlockId) -> bool {
        let func = &*self.func;
        func.def_inst(flag).filter(|&def| func.block_of(def) == block).is_some_and(|def| match func.op(def) {
            Op::ICmp(IntPredicate::Ult | IntPredicate::Ugt) => {
                func.use_count(flag) == 1 && self.is_limb(func.ty(func.args(def)[0]))
            }
            _ => is_step(func.op(def)) && flag_of(func, def) == flag,
        })
    }

    /// An unsigned compare, as the borrow of a subtraction before `place`. Any other flag stays as it is.
    fn as_borrow(&mut self, flag: Value, place: InstId) -> Value {
        match self.func.expr(flag) {
            Some((Op::ICmp(IntPredicate::Ult), &[low, high]) | (Op::ICmp(IntPredicate::Ugt), &[high, low]))
                if self.is_limb(self.func.ty(low)) =>
            {
                self.before(place).overflow(OverflowOp::USub, low, high).1
            }
            _ => flag,
        }
    }
}
