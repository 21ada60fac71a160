//! What the branches and switches above a block have found out, and what that makes of its instructions.

use cranelift_entity::SecondaryMap;

use crate::analysis::{Cfg, Claim, Dominators, Fact, Interval, decide, facts_on_edge, narrow_by};
use crate::{ApInt, BinOp, BlockId, CastOp, Flags, Function, InstId, IntPredicate, Op, Type, Value};

/// How many of the latest claims about a value count.
const MAX_CLAIMS: usize = 8;

#[derive(Default)]
pub(super) struct Conditions {
    stack: Vec<Entry>,
    latest: SecondaryMap<Value, Option<usize>>,
}

struct Entry {
    fact: Fact,
    /// Where in the walk it stops holding.
    end: u32,
    /// The one before about the same value.
    previous: Option<usize>,
}

impl Conditions {
    pub fn enter(&mut self, func: &Function, cfg: &Cfg, dominators: &Dominators, block: BlockId) {
        let subtree = dominators.subtree(block);
        while let Some(entry) = self.stack.pop_if(|entry| entry.end <= subtree.start) {
            self.latest[entry.fact.subject] = entry.previous;
        }
        // What holds on the one way into a loop holds all through it.
        let mut entries = cfg.predecessors(block).iter().filter(|&&from| !dominators.dominates(block, from));
        if let (Some(&from), None) = (entries.next(), entries.next()) {
            for fact in facts_on_edge(func, from, block) {
                let previous = self.latest[fact.subject].replace(self.stack.len());
                self.stack.push(Entry { fact, end: subtree.end, previous });
            }
        }
    }

    /// Puts constants for the operands that are known, and gives the result if that is known.
    pub fn apply(&self, func: &mut Function, inst: InstId) -> Option<Value> {
        let op = func.op(inst);
        if op == Op::Phi || self.stack.is_empty() {
            return None;
        }
        for index in 0..func.args(inst).len() {
            let (operand, ty) = (func.args(inst)[index], func.ty(func.args(inst)[index]));
            // A pointer with the same address need not point to the same object.
            let number = self.interval(func, operand).and_then(Interval::as_single);
            if let Some(number) = number.filter(|number| ty.is_int() || number.is_zero()) {
                let constant = func.splat_bits(ty, number);
                func.set_arg(inst, index, constant);
            }
        }
        match (op, func.args(inst)) {
            (Op::ICmp(predicate), &[a, b]) if self.latest[a].is_some() => {
                let holds = decide(func, predicate, [a, b], self.claims(a))?;
                return Some(func.int(Type::I1, holds.into()));
            }
            (Op::Cast(CastOp::SExt), &[operand]) if self.is_non_negative(func, operand) => {
                func.set_op(inst, Op::Cast(CastOp::ZExt));
                func.set_flags(inst, Flags::NNEG);
            }
            (Op::Binary(op @ (BinOp::SDiv | BinOp::SRem)), &[a, b])
                if func.as_int(b).is_some_and(|divisor| !divisor.is_negative()) && self.is_non_negative(func, a) =>
            {
                func.set_op(inst, Op::Binary(if op == BinOp::SDiv { BinOp::UDiv } else { BinOp::URem }));
            }
            _ => {}
        }
        None
    }

    fn claims(&self, value: Value) -> impl Iterator<Item = Claim> {
        let entries = std::iter::successors(self.latest[value], |&entry| self.stack[entry].previous);
        entries.take(MAX_CLAIMS).map(|entry| self.stack[entry].fact.claim)
    }

    /// By the claims alone.
    fn interval(&self, func: &Function, value: Value) -> Option<Interval> {
        self.latest[value]?;
        let all = Interval::satisfying(IntPredicate::Uge, &ApInt::zero(func.ty(value).bits()))?;
        Some(narrow_by(all, self.claims(value)))
    }

    fn is_non_negative(&self, func: &Function, value: Value) -> bool {
        let zero = || ApInt::zero(func.ty(value).bits());
        self.interval(func, value).is_some_and(|known| known.decides(IntPredicate::Sge, &zero()) == Some(true))
    }
}
