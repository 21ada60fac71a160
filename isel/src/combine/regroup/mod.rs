//! Regroups rows of multiply-adds into one carry chain for the even limbs and one for the odd limbs.
//!
//! Before: `(t[j], carry) = a[j] * b + t[j] + carry` for each `j`, where each product waits for the one before and
//! overlaps it by a word. After: `t += a[0] * b + (a[2] * b << 2w) + ..` as one chain, in which each product and its two
//! additions are one multiply-add, and likewise for the odd limbs. The two sums are added only where a digit is needed,
//! so they stay apart from one row to the next.
//!
//! The rule runs on words, after splitting, where every spelling of a row has become the same kind of thing: adders
//! that together compute one long sum. It does not look for rows at all.
//!
//! | File | Job |
//! |---|---|
//! | `network` | finds the adders that make one sum, each with its column |
//! | `columns` | holds the addends that wait in each column, and adds them up in chains |

mod columns;
mod network;

use ir::{Builder, InstId, Op, Signedness, Type, Value};

use super::draft::Draft;
use super::{Action, Combiner, Rule, Stages};
use crate::cost::Folds;
use columns::Columns;
use network::{Addend, Block, Column, Sum};

pub(super) const RULE: Rule = Rule {
    name: "regroup-products",
    summary: "add rows of products as an even-limb and an odd-limb chain of multiply-adds",
    stages: Stages::LATE,
    trigger: |op| matches!(op, Op::MulWide(Signedness::Unsigned) | Op::AddCarry),
    action: Action::All(apply),
};

fn apply(cx: &mut Combiner, candidates: &[InstId]) {
    // Where a product is an instruction of its own, it overwrites the carry of the chain that it would stand in.
    if !cx.context.costs.folds.contains(Folds::MULTIPLY_ADD) {
        return;
    }
    let mut blocks: Vec<_> = candidates.iter().map(|&inst| cx.func.block_of(inst)).collect();
    blocks.sort_unstable();
    for same in blocks.chunk_by(PartialEq::eq).filter(|same| same.len() > 1) {
        let mut block = Block::new(cx.func, same[0], cx.context.target.word());
        while let Some(sum) = block.next_sum(cx.func) {
            rebuild(cx, &block, &sum);
        }
    }
}

/// Follows the old adders, and only collects their addends until a digit is about to be used or changed.
fn rebuild(cx: &mut Combiner, block: &Block, sum: &Sum) {
    let word = cx.context.target.word();
    let mut draft = Draft::new(cx.func, sum.steps[0].inst);
    let (mut columns, mut wanted) = (Columns::new(word), Vec::<(Column, Value)>::new());
    let (mut highest, mut deadline) = (Column::MIN, usize::MAX);
    for (index, step) in sum.steps.iter().enumerate() {
        for &(column, addend) in &step.addends {
            let addend = match addend {
                Addend::Word(value) => Addend::Word(draft.resolve(value)),
                product => product,
            };
            columns.push(cx.func, column, addend);
        }
        for digit in &step.digits {
            wanted.push((digit.column, digit.value));
            (highest, deadline) = (highest.max(digit.column), deadline.min(digit.first_use));
        }

        let is_due = |next: &network::Step| next.lowest_column() <= highest || block.position(next.inst) >= deadline;
        if !wanted.is_empty() && sum.steps.get(index + 1).is_none_or(is_due) {
            let after = cx.func.next_inst(step.inst).expect("an adder is no terminator");
            let build = &mut Builder::before(cx.func, after).folding();
            columns.settle(build, highest);
            for (column, old) in wanted.drain(..) {
                let digit = columns.digit(build, column);
                let is_flag = build.ty(old) == Type::I1;
                draft.replace(old, if is_flag { build.icmp_imm(ir::IntPredicate::Ne, digit, 0) } else { digit });
            }
            (highest, deadline) = (Column::MIN, usize::MAX);
        }
    }
    cx.settle(draft);
}
