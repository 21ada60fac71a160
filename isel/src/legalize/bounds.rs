//! Upper bounds of wide integers. They prove what known bits cannot: that a product of two words, plus two more words,
//! fits in two words.

use cranelift_entity::EntitySet;
use ir::analysis::KnownBits;
use ir::{ApInt, BinOp, Function, InstId, Op, OverflowOp, Value, eval};
use rustc_hash::FxHashMap;

use crate::Context;
use crate::cost::Folds;

/// The sums and products that never wrap, whatever their flags promise. Only chains of multiply-adds need to know.
pub(super) fn never_wrapping(func: &Function, cx: &Context) -> EntitySet<InstId> {
    let (mut exact, mut bounds) = (EntitySet::new(), FxHashMap::<Value, ApInt>::default());
    if !cx.costs.folds.contains(Folds::MULTIPLY_ADD) {
        return exact;
    }
    for inst in func.all_insts() {
        let (Op::Binary(op), &[a, b]) = (func.op(inst), func.args(inst)) else { continue };
        if !func.ty(a).is_int() || func.ty(a).bits() <= cx.target.word().bits() {
            continue;
        }
        let bound = |value| bounds.get(&value).cloned().unwrap_or_else(|| KnownBits::of(func, value).max());
        let (max, may_wrap) = match (op, func.as_u64(b)) {
            (BinOp::Add, _) => eval::int::overflow(OverflowOp::UAdd, &bound(a), &bound(b)),
            (BinOp::Mul, _) => eval::int::overflow(OverflowOp::UMul, &bound(a), &bound(b)),
            (BinOp::LShr, Some(amount)) if amount < func.ty(a).bits().into() => (bound(a).lshr(amount as u32), false),
            _ => continue,
        };
        if !may_wrap {
            bounds.insert(func.result(inst), max);
            exact.insert(inst);
        }
    }
    exact
}
