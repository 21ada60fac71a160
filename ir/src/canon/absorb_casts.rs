//! An expression tree absorbs the truncate or the extension of its result, and is computed in that width.
//!
//! Inner nodes have one user, so nothing is computed twice. Each rewrite leaves fewer casts, so the pass ends.

use super::Subject;
use super::width::{Fill, Leaf, Reach, Search, Tree};
use crate::{BinOp, Builder, CastOp, Function, InstId, Op, Signedness, Type, Value, fold};

const VISIT_BUDGET: usize = 96;

/// Before: `trunc (sub (zext a), b)`. After: `sub a, (trunc b)`, if more instructions go than come.
pub(super) fn truncates(subject: &mut Subject) {
    subject.for_each(
        |op| matches!(op, Op::Cast(CastOp::Trunc)),
        |func, cast| _ = absorb(func, cast, removes_instructions),
    );
}

/// Before: `zext (xor (trunc a), 23)`. After: `and (xor a, 23), mask`, where the mask is needed.
pub(super) fn extensions(subject: &mut Subject) {
    let is_extension = |op| matches!(op, Op::Cast(CastOp::ZExt | CastOp::SExt));
    subject.for_each(is_extension, |func, cast| _ = absorb(func, cast, has_only_merging_leaves));
}

fn absorb(func: &mut Function, cast: InstId, is_canonical: fn(&Function, &Tree, Type) -> bool) -> Option<()> {
    let ([operand], to) = (func.args_array(cast), func.ty(func.result(cast)));
    let root = func.def_inst(operand)?;
    if matches!(func.op(root), Op::Cast(_)) {
        return merge_casts(func, cast);
    }
    if !matches!(to.element_bits(), 8 | 16 | 32 | 64) || !is_inner_node(func, root) {
        return None;
    }

    let signedness = if func.op(cast) == Op::Cast(CastOp::SExt) { Signedness::Signed } else { Signedness::Unsigned };
    let search = Search {
        bits: to.element_bits(),
        signedness,
        extends_casts: false,
        reach: Reach::Operands,
        budget: VISIT_BUDGET,
    };
    // Most trees fail on their leaves alone, before any bits need to be known.
    let tree = Tree::gather(func, root, search, |inst| is_inner_node(func, inst))?;
    let tree = Some(tree).filter(|tree| is_canonical(func, tree, to))?.settle(func, |_| Fill::empty()).ok()?;
    // One repair takes the place of the extension.
    (is_canonical(func, &tree, to) && tree.repairs(func) <= 1).then(|| tree.rebuild(func).commit(func))
}

/// A tree with no inner node.
fn merge_casts(func: &mut Function, cast: InstId) -> Option<()> {
    let (op, args, old) = (func.op(cast), func.args_array::<1>(cast), func.result(cast));
    let to = func.ty(old);
    let merged = fold::simplify(&mut Builder::before(func, cast).folding(), op, &args, &[to])?;
    func.supersede(old, merged[0]);
    Some(())
}

fn removes_instructions(func: &Function, tree: &Tree, to: Type) -> bool {
    let (mut going, mut coming) = (1, 0);
    for (leaf, kind) in tree.leaves(func) {
        match kind {
            Leaf::Constant => {}
            Leaf::Cast(source) => {
                going += usize::from(!tree.has_outside_user(func, leaf));
                coming += usize::from(func.ty(source) != to);
            }
            Leaf::Opaque => coming += 1,
        }
    }
    going > coming
}

fn has_only_merging_leaves(func: &Function, tree: &Tree, to: Type) -> bool {
    tree.leaves(func).into_iter().all(|(leaf, kind)| match kind {
        Leaf::Constant => true,
        Leaf::Cast(source) => func.ty(source) == to || !tree.has_outside_user(func, leaf),
        Leaf::Opaque => false,
    })
}

fn is_inner_node(func: &Function, inst: InstId) -> bool {
    use BinOp::*;
    let is_tree_op = match func.op(inst) {
        Op::Binary(And | Or | Xor | Add | Sub | Mul | UDiv | URem) | Op::Phi => true,
        Op::Binary(Shl | LShr) => func.as_constant(func.args(inst)[1]).is_some(),
        Op::Select => !is_min_or_max(func, inst),
        _ => false,
    };
    is_tree_op && has_one_user(func, func.result(inst))
}

fn has_one_user(func: &Function, value: Value) -> bool {
    let mut users = func.users(value);
    func.use_count(value) == 1 || func.use_count(value) == 2 && users.next() == users.next()
}

/// Whether a select chooses between the operands of its comparison. Constants may differ, as in `x > 4 ? x : 5`.
fn is_min_or_max(func: &Function, select: InstId) -> bool {
    let [condition, then, otherwise] = func.args_array(select);
    let Some((Op::ICmp(predicate), &[a, b])) = func.expr(condition) else { return false };
    let matches = |x, y| x == y || func.as_constant(x).is_some() && func.as_constant(y).is_some();
    !predicate.is_equality() && (matches(a, then) && matches(b, otherwise) || matches(a, otherwise) && matches(b, then))
}
