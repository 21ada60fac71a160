//! Before: `select c, (ext a), (ext b)`. After: `ext (select c, a, b)`.
//!
//! Both extensions are of one kind and from one type, and have no other user. `nneg` is dropped.

use super::Subject;
use crate::{Builder, CastOp, Function, InstId, Op, Value};

pub(super) fn run(subject: &mut Subject) {
    subject.for_each(|op| op == Op::Select, |func, select| _ = merge(func, select));
}

fn merge(func: &mut Function, select: InstId) -> Option<()> {
    let [condition, wide_then, wide_otherwise] = func.args_array(select);
    let (op, then) = sole_extension(func, wide_then)?;
    let (other_op, otherwise) = sole_extension(func, wide_otherwise)?;
    if op != other_op || func.ty(then) != func.ty(otherwise) {
        return None;
    }

    let mut build = Builder::before(func, select);
    let narrow = build.select(condition, then, otherwise);
    let wide = build.cast(op, narrow, build.ty(wide_then));
    func.notes.copy_odds(select, func.def_inst(narrow)?);
    func.supersede(func.result(select), wide);
    Some(())
}

fn sole_extension(func: &Function, value: Value) -> Option<(CastOp, Value)> {
    match func.expr(value)? {
        (Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)), &[source]) if func.use_count(value) == 1 => Some((op, source)),
        _ => None,
    }
}
