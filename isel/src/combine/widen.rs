//! Before: `sext (add nsw a, 1)`. After: `add nsw (sext a), 1`.
//!
//! The extension moves from a tree's result to its leaves. That pays where they extend for nothing, as constants and
//! loads do; where they run less often, as the start of a loop's counter does; or where several extensions become one.
//! Unlike the canonical form, the tree may share nodes and hold cycles: its other users get a truncate.

use ir::canon::width::{Fill, Reach, Search, Tree};
use ir::{BinOp, CastOp, Flags, Function, InstId, Op, Signedness, Type};

use super::resize::{Resizer, VISIT_BUDGET};
use super::{Action, Combiner, Rule, Stages};

pub(super) const RULE: Rule = Rule {
    name: "widen",
    summary: "compute in a wider type where that costs less than extending the result",
    stages: Stages::EARLY,
    trigger: |op| matches!(op, Op::Cast(CastOp::ZExt | CastOp::SExt)),
    action: Action::All(apply),
};

fn apply(cx: &mut Combiner, extensions: &[InstId]) {
    let mut resizer = Resizer::default();
    for &extension in extensions {
        if let Some(tree) = tree_under(cx, &resizer, extension) {
            resizer.resize_if_cheaper(cx, extension, &tree);
        }
    }
}

fn tree_under(cx: &Combiner, resizer: &Resizer, extension: InstId) -> Option<Tree> {
    let func = &*cx.func;
    let (Op::Cast(op), &[narrow]) = (func.op(extension), func.args(extension)) else { return None };
    let (from, to) = (func.ty(narrow), func.ty(func.result(extension)));
    let signedness = if op == CastOp::SExt { Signedness::Signed } else { Signedness::Unsigned };
    let root =
        func.def_inst(narrow).filter(|&root| keeps_extension(func, root, signedness) && !resizer.has_tried(root))?;
    // Conditions are not held as numbers, and what no register holds is split again.
    let is_in_registers = from.is_int() && from != Type::I1 && cx.context.target.is_register_type(to);
    if !is_in_registers || cx.context.costs.is_free_on_register(op, from, to) {
        return None;
    }

    let search =
        Search { bits: to.bits(), signedness, extends_casts: true, reach: Reach::Operands, budget: VISIT_BUDGET };
    let tree = Tree::gather(func, root, search, |inst| keeps_extension(func, inst, signedness))?;
    tree.settle(func, |_| Fill::empty()).ok()
}

/// Whether the instruction gives an extended result in the wide type, if its operands are extended.
fn keeps_extension(func: &Function, inst: InstId, signedness: Signedness) -> bool {
    use {BinOp::*, Signedness::*};
    match (func.op(inst), signedness) {
        (Op::Binary(Add | Sub | Mul | Shl), Signed) => func.flags(inst).contains(Flags::NSW),
        (Op::Binary(Add | Sub | Mul | Shl), Unsigned) => func.flags(inst).contains(Flags::NUW),
        (Op::Binary(AShr | SMin | SMax), Signed) | (Op::Binary(LShr), Unsigned) => true,
        (op, _) => matches!(op, Op::Binary(And | Or | Xor | UMin | UMax) | Op::Select | Op::Phi),
    }
}
