//! Before: `ext (select c, a, b)`. After: `select c, (ext a), (ext b)`.
//!
//! This reverses a canonical form. It pays where the new extensions are free: a constant is extended at compile time,
//! and a load may extend as it reads. That holds for a volatile load too, which keeps its place and its width.

use ir::{Builder, CastOp, InstId, Op, Type, Value};

use super::draft::Draft;
use super::{Action, Combiner, Rule, Stages};

/// How many selects may feed one another above the extension.
const MAX_SELECTS: u32 = 7;

pub(super) const RULE: Rule = Rule {
    name: "unmerge-select",
    summary: "extend a select's operands, where that is free, and not its result",
    stages: Stages::EARLY,
    trigger: |op| matches!(op, Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::FpExt)),
    action: Action::Each(apply),
};

fn apply(cx: &mut Combiner, extension: InstId) -> Option<()> {
    let Op::Cast(op) = cx.func.op(extension) else { return None };
    let (narrow, wide) = (cx.func.args(extension)[0], cx.func.result(extension));
    cx.func.match_op::<3>(narrow, Op::Select)?;
    let mut extension_of = Extension { op, to: cx.func.ty(wide), selects_left: MAX_SELECTS };
    let mut draft = Draft::new(cx.func, extension);
    let select = extension_of.select(&mut Builder::before(cx.func, extension), narrow);
    draft.replace(wide, select.expect("the operand is a select, and the budget is whole"));
    // Two extensions beside a slow condition shorten the chain too, but only where nothing else wants the units.
    cx.settle_unless(draft, |prices| (prices.after.work > prices.before.work).then_some("it would add work"))
}

struct Extension {
    op: CastOp,
    to: Type,
    selects_left: u32,
}

impl Extension {
    /// The wide select stands where the narrow one did, and so runs as often.
    fn select(&mut self, build: &mut Builder, narrow: Value) -> Option<Value> {
        let [condition, then, otherwise] = build.match_op(narrow, Op::Select)?;
        let select = build.def_inst(narrow)?;
        self.selects_left = self.selects_left.checked_sub(1)?;
        let [then, otherwise] = [then, otherwise].map(|operand| self.operand(build, select, operand));
        let wide = Builder::before(build, select).select(condition, then, otherwise);
        let wide_select = build.def_inst(wide)?;
        build.notes.copy_odds(select, wide_select);
        Some(wide)
    }

    fn operand(&mut self, build: &mut Builder, select: InstId, operand: Value) -> Value {
        let inner = (build.use_count(operand) == 1).then(|| self.select(build, operand)).flatten();
        inner.unwrap_or_else(|| Builder::before(build, select).folding().cast(self.op, operand, self.to))
    }
}
