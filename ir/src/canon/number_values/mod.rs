//! Value numbering: what a dominating instruction has computed, or a dominating branch has tested, is not done again.
//!
//! One walk down the dominator tree serves expressions, [conditions](conditions) and [loads](loads), since each finds
//! work for the others. The constants that it leaves are for `simplify` to propagate.

mod conditions;
mod loads;

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Subject;
use crate::analysis::Dominators;
use crate::{BlockId, CallId, Flags, FnAttrs, Function, InstId, Op, Type, Value, ValueList};
use conditions::Conditions;
use loads::Memory;

/// Instructions with more operands are seldom equal.
const MAX_OPERANDS: usize = 8;

pub(super) fn run(subject: &mut Subject) {
    let module = subject.module;
    let (func, cfg, dominators) = subject.with_dominators();
    let mut order = cfg.reverse_postorder().to_vec();
    order.sort_unstable_by_key(|&block| dominators.subtree(block).start);

    let mut expressions = Expressions::default();
    let mut conditions = Conditions::default();
    let mut memory = Memory::new(module, func, cfg, dominators);
    for block in order {
        conditions.enter(func, cfg, dominators, block);
        let mut next = func.first_inst(block);
        while let Some(inst) = next {
            next = func.next_inst(inst);
            let known = conditions.apply(func, inst).or_else(|| memory.visit(func, inst));
            let known = known.map(|value| ValueList::from_slice(&[value]));
            if let Some(values) = known.or_else(|| expressions.earlier(func, dominators, inst)) {
                func.replace_inst(inst, &values);
            }
        }
        memory.leave(block);
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Expression {
    op: Op,
    args: ValueList,
    ty: Type,
    /// For a phi.
    block: Option<BlockId>,
}

/// The last instruction seen for each expression. In the order of the walk, one that does not dominate a block
/// dominates no later one either, so nothing needs to be forgotten.
#[derive(Default)]
struct Expressions(FxHashMap<Expression, InstId>);

impl Expressions {
    fn earlier(&mut self, func: &mut Function, dominators: &Dominators, inst: InstId) -> Option<ValueList> {
        match self.0.entry(Expression::of(func, inst)?) {
            Entry::Occupied(entry)
                if dominators.dominates(func.block_of(*entry.get()), func.block_of(inst))
                    && agree(func, *entry.get(), inst) =>
            {
                weaken(func, *entry.get(), inst);
                Some(func.results(*entry.get()).collect())
            }
            entry => {
                entry.insert_entry(inst);
                None
            }
        }
    }
}

impl Expression {
    /// `None` unless the results depend on the operands alone.
    fn of(func: &Function, inst: InstId) -> Option<Self> {
        let ty = func.ty(func.results(inst).next().filter(|_| func.args(inst).len() <= MAX_OPERANDS)?);
        let mut args: SmallVec<[Value; 4]> = func.args(inst).into();
        let op = match func.op(inst) {
            Op::Call(call) => {
                let site = &func.calls[call];
                let is_pure = site.attrs.contains(FnAttrs::READNONE) && !site.attrs.contains(FnAttrs::CONVERGENT);
                (is_pure && !func.must_run(inst) && !site.copies_memory()).then_some(Op::Call(CallId::from_u32(0)))?
            }
            Op::Load(_) | Op::Alloca { .. } => return None,
            op if op.has_side_effects() => return None,
            Op::Binary(op) if op.is_commutative() => {
                args.sort_unstable();
                Op::Binary(op)
            }
            Op::ICmp(predicate) if args[0] > args[1] => {
                args.reverse();
                Op::ICmp(predicate.swapped())
            }
            op => op,
        };
        Some(Self { op, args, ty, block: (op == Op::Phi).then(|| func.block_of(inst)) })
    }
}

/// Compares what an [`Expression`] leaves out.
fn agree(func: &Function, earlier: InstId, later: InstId) -> bool {
    let types = |inst| func.results(inst).map(|result| func.ty(result));
    match (func.op(earlier), func.op(later)) {
        (Op::Call(first), Op::Call(second)) => func.calls[first].signature == func.calls[second].signature,
        _ => func.targets(earlier) == func.targets(later) && types(earlier).eq(types(later)),
    }
}

/// `kept` now serves the users of `replaced` too, so it may promise only what both did, and must do what either demands.
fn weaken(func: &mut Function, kept: InstId, replaced: InstId) {
    let (ours, theirs) = (func.flags(kept), func.flags(replaced));
    func.set_flags(kept, (ours & theirs) | ((ours | theirs) & Flags::COPY));
    if func.notes.ranges.get(&kept) != func.notes.ranges.get(&replaced) {
        func.notes.ranges.remove(&kept);
    }
}
