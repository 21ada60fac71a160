//! Induction variables: phis that change by the same amount in each round of a loop, and the test that ends it.

use smallvec::SmallVec;

use super::{Cfg, Loops};
use crate::{BinOp, BlockId, Flags, Function, InstId, IntPredicate, Op, Signedness, Value};

/// An innermost loop with one edge into it and one edge back.
pub struct SimpleLoop<'a> {
    loops: &'a Loops,
    pub header: BlockId,
    /// The header's predecessor outside the loop. It may branch elsewhere too.
    pub entering: BlockId,
    pub latch: BlockId,
}

/// `value = phi [start, next]`, with `next = value + step`, on integers or pointers.
#[derive(Clone, Copy)]
pub struct Induction {
    pub value: Value,
    pub start: Value,
    pub next: Value,
    /// It is invariant in the loop, and counts in units of `stride`.
    pub step: Value,
    pub stride: u32,
    /// Those of the step.
    pub flags: Flags,
}

/// The latch goes round again while `tested predicate bound`.
#[derive(Clone, Copy)]
pub struct ExitTest {
    pub induction: Induction,
    /// The induction's `value` or its `next`.
    pub tested: Value,
    pub predicate: IntPredicate,
    pub bound: Value,
}

impl<'a> SimpleLoop<'a> {
    pub fn new(func: &Function, cfg: &Cfg, loops: &'a Loops, header: BlockId) -> Option<Self> {
        let &[first, second] = cfg.predecessors(header) else { return None };
        let (entering, latch) = if loops.contains(header, first) { (second, first) } else { (first, second) };
        let is_plain_member = |&block: &BlockId| {
            !loops.is_header(block) && cfg.predecessors(block).iter().all(|&from| loops.contains(header, from))
        };
        let is_simple = loops.is_header(header)
            && !loops.contains(header, entering)
            // A phi also lists the predecessors that cannot be reached.
            && func.phis(header).next().is_some_and(|phi| func.args(phi).len() == 2)
            && !matches!(func.op(func.terminator(entering)), Op::Invoke(_))
            && loops.body(header)[1..].iter().all(is_plain_member);
        is_simple.then_some(Self { loops, header, entering, latch })
    }

    pub fn blocks(&self) -> &'a [BlockId] {
        self.loops.body(self.header)
    }

    /// Such a value is available at the end of the entering block, if the loop uses it.
    pub fn is_invariant(&self, func: &Function, value: Value) -> bool {
        func.def_inst(value).is_none_or(|def| !self.loops.contains(self.header, func.block_of(def)))
    }

    pub fn inductions(&self, func: &Function) -> SmallVec<[Induction; 4]> {
        func.phis(self.header).filter_map(|phi| self.induction(func, func.result(phi))).collect()
    }

    pub fn induction(&self, func: &Function, value: Value) -> Option<Induction> {
        let phi = func.def_inst(value).filter(|&def| func.op(def) == Op::Phi && func.block_of(def) == self.header)?;
        let from = |block| func.incoming(phi).find(|incoming| incoming.0 == block).map(|incoming| incoming.1);
        let (start, next) = (from(self.entering)?, from(self.latch)?);
        let (step, stride) = match func.expr(next).filter(|_| !func.ty(value).is_vector())? {
            (Op::Binary(BinOp::Add), &[a, step] | &[step, a]) if a == value => (step, 1),
            (Op::PtrAdd { stride }, &[base, step]) if base == value => (step, stride),
            _ => return None,
        };
        let flags = func.flags(func.def_inst(next)?);
        self.is_invariant(func, step).then_some(Induction { value, start, next, step, stride, flags })
    }

    pub fn exit_test(&self, func: &Function) -> Option<ExitTest> {
        let branch = func.terminator(self.latch);
        let (Op::Branch, &[condition], &[then, otherwise]) = (func.op(branch), func.args(branch), func.targets(branch))
        else {
            return None;
        };
        let (Op::ICmp(predicate), &[a, b]) = func.expr(condition).filter(|_| then != otherwise)? else { return None };
        let predicate = if then == self.header { predicate } else { predicate.inverse() };
        let (tested, predicate, bound) =
            if self.is_invariant(func, b) { (a, predicate, b) } else { (b, predicate.swapped(), a) };
        let induction =
            self.inductions(func).into_iter().find(|induction| [induction.value, induction.next].contains(&tested))?;
        self.is_invariant(func, bound).then_some(ExitTest { induction, tested, predicate, bound })
    }
}

impl Induction {
    /// What is added in each round; for a pointer, in bytes.
    pub fn constant_step(&self, func: &Function) -> Option<i64> {
        func.as_i64(self.step)?.checked_mul(self.stride.into())
    }

    pub fn phi(&self, func: &Function) -> InstId {
        func.def_inst(self.value).expect("it is a phi")
    }

    pub fn increment(&self, func: &Function) -> InstId {
        func.def_inst(self.next).expect("it is an add")
    }

    /// Whether the variable would be poison if it wrapped around in this reading.
    pub fn never_wraps(&self, func: &Function, signedness: Signedness) -> bool {
        match (signedness, func.ty(self.value).is_ptr()) {
            (Signedness::Signed, is_ptr) => !is_ptr && self.flags.contains(Flags::NSW),
            (Signedness::Unsigned, false) => self.flags.contains(Flags::NUW),
            (Signedness::Unsigned, true) => self.flags.intersects(Flags::NUW | Flags::NSW | Flags::INBOUNDS),
        }
    }
}
