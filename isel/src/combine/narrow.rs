//! Before: `and (add (zext a), (mul b, 5)), 0xffffffff` in `i64`. After: `zext (add a, (mul (trunc b), 5))`.
//!
//! This reverses the canonical form in which a tree absorbs its extension, and goes further than the one for truncates.
//! From an instruction that is cheaper in a narrower type, it takes all that is connected to it and whose upper bits are
//! unread or known. That includes comparisons, and loop counters whose range is proved.

use std::cell::OnceCell;

use ir::analysis::{Counter, CounterRanges, Dominators};
use ir::canon::width::{Fill, Reach, Search, Tree, sign_extended_in_place};
use ir::{BinOp, CastOp, Function, InstId, Op, Signedness, Type, Value};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::resize::{Resizer, VISIT_BUDGET};
use super::{Action, Combiner, Rule, Stages};
use crate::Context;
use crate::cost::of_operation;
use crate::legality::Operation;

pub(super) const RULE: Rule = Rule {
    name: "narrow",
    summary: "compute in a narrower type where the upper bits are unread or known",
    stages: Stages::EARLY,
    trigger: |op| matches!(op, Op::Binary(_) | Op::ICmp(_) | Op::Select),
    action: Action::All(apply),
};

fn apply(cx: &mut Combiner, candidates: &[InstId]) {
    let (mut widths, mut resizer, dominators) = (Widths::default(), Resizer::default(), OnceCell::new());
    // What could not take a type as a member of one tree is not tried again in the next.
    let mut stays_wide = FxHashSet::default();
    for &inst in candidates {
        if cx.func.is_removed(inst) || resizer.has_tried(inst) {
            continue;
        }
        let tree = starts(cx, &mut widths, inst).into_iter().find_map(|(root, to)| {
            let search = Search {
                bits: to.bits(),
                signedness: Signedness::Unsigned,
                extends_casts: false,
                reach: Reach::Web,
                budget: VISIT_BUDGET,
            };
            let is_open = |member| !resizer.has_tried(member) && !stays_wide.contains(&(member, to));
            let proved = |value| counter_fill(cx, &dominators, value, to).unwrap_or(Fill::empty());
            let settled = Tree::gather(cx.func, root, search, is_open)?.settle(cx.func, proved);
            let tree = settled.map_err(|dropped| stays_wide.extend(dropped.into_iter().map(|inst| (inst, to)))).ok()?;
            // A mask alone would become the extension that it is already.
            (tree.members() != [inst] || masked_type(cx.func, inst).is_none()).then_some(tree)
        });
        if let Some(tree) = tree {
            resizer.resize_if_cheaper(cx, inst, &tree);
        }
    }
}

/// The trees in which `inst` might be cheaper, each as its root and its new type, the most promising first.
fn starts(cx: &Combiner, widths: &mut Widths, inst: InstId) -> SmallVec<[(InstId, Type); 3]> {
    let (func, op) = (&*cx.func, cx.func.op(inst));
    let from = func.ty(func.args(inst)[1]);
    // Legalization sees for itself which words of a wider sum or product are needed.
    let is_split = from.bits() > Type::I64.bits() && !matches!(op, Op::Binary(op) if op.is_division());
    if !from.is_int() || is_split {
        return SmallVec::new();
    }
    let spelled_extension = match op {
        Op::Binary(BinOp::And) => masked_type(func, inst)
            .filter(|&to| cx.context.costs.is_free_on_register(CastOp::ZExt, to, from))
            .map(|to| (inst, to)),
        Op::Binary(BinOp::AShr) => {
            narrower(from).find_map(|to| Some((func.def_inst(sign_extended_in_place(func, inst, to.bits())?)?, to)))
        }
        _ => None,
    };
    spelled_extension.into_iter().chain(widths.cheaper(cx.context, op, from).iter().map(|&to| (inst, to))).collect()
}

/// The type that an `and` keeps the bits of.
fn masked_type(func: &Function, inst: InstId) -> Option<Type> {
    let mask = func.as_int(func.args(inst)[1]).filter(|_| func.op(inst) == Op::Binary(BinOp::And))?;
    narrower(func.ty(func.result(inst))).find(|to| mask.active_bits() == to.bits() && mask.count_ones() == to.bits())
}

fn narrower(from: Type) -> impl Iterator<Item = Type> {
    [Type::I64, Type::I32, Type::I16, Type::I8].into_iter().filter(move |to| to.bits() < from.bits())
}

/// How a value near a loop's counter is filled above the type `to`.
fn counter_fill(cx: &Combiner, dominators: &OnceCell<Dominators>, value: Value, to: Type) -> Option<Fill> {
    let (counter, offset) = Counter::near(cx.func, value)?;
    let cfg = &cx.flow().cfg;
    let ranges = CounterRanges { func: cx.func, cfg, dominators: dominators.get_or_init(|| Dominators::new(cfg)) };
    Some(Fill::of_range(ranges.of(counter, offset)?, to.bits()))
}

/// Remembers what the table says of each operation, since most instructions are turned away by that alone.
#[derive(Default)]
struct Widths(Vec<((Op, Type), Types)>);

type Types = SmallVec<[Type; 2]>;

impl Widths {
    /// The narrower types in which the target has the operation for less, the cheapest first.
    fn cheaper(&mut self, cx: &Context, op: Op, from: Type) -> &[Type] {
        let op = if let Op::ICmp(_) = op { Op::ICmp(ir::IntPredicate::Eq) } else { op };
        let index = self.0.iter().position(|entry| entry.0 == (op, from)).unwrap_or_else(|| {
            let cycles = |ty| {
                let timing = of_operation(cx, op, ty).timing;
                timing.latency + timing.throughput
            };
            let is_native = |&to: &Type| cx.target.is_register_type(to) && cx.target.supports(operation(op, to));
            let old = cycles(from);
            let mut types: Types = narrower(from).filter(|&to| cycles(to) < old).filter(is_native).collect();
            types.sort_by(|&a, &b| cycles(a).total_cmp(&cycles(b)));
            self.0.push(((op, from), types));
            self.0.len() - 1
        });
        &self.0[index].1
    }
}

fn operation(op: Op, ty: Type) -> Operation {
    match op {
        Op::ICmp(_) => Operation { op, result: Type::I1, operand: ty },
        Op::Select => Operation { op, result: ty, operand: Type::I1 },
        _ => Operation::on(op, ty),
    }
}
