//! Before: `br (and a, b), then, else`. After: `br a, second, else`, and in a new block `br b, then, else`.
//!
//! Likewise for `or`, and for the selects that spell the two. Each comparison then feeds its branch through the flags.
//! Nothing is frozen: `a` is poison only if the old condition was, and `b` is reached only where it decided that.
//! An undefined `a` may go either way, and both lead where the old branch would have gone if `b` decides.

use ir::analysis::Junction;
use ir::edges::{EdgeEdits, remove_terminator, set_weights};
use ir::{BlockId, Builder, Function, Op, Position};

use crate::Context;

/// How many instructions before the branch are considered for moving to the second block.
const SINK_WINDOW: usize = 16;

pub fn run(func: &mut Function, cx: &Context) -> ir::Result<()> {
    if cx.target.branches_diverge() {
        return Ok(());
    }
    let mut pending: Vec<BlockId> = func.blocks().filter(|&block| joined_condition(func, block).is_some()).collect();
    if pending.is_empty() {
        return Ok(());
    }
    let mut edits = EdgeEdits::default();
    while let Some(block) = pending.pop() {
        if let Some(condition) = joined_condition(func, block) {
            let second = edits.add_block(func, block);
            split(func, block, second, condition);
            pending.extend([block, second]);
        }
    }
    edits.finish(func);
    Ok(())
}

fn joined_condition(func: &Function, block: BlockId) -> Option<Junction> {
    let branch = Some(func.terminator(block)).filter(|&inst| func.op(inst) == Op::Branch)?;
    let condition = func.args(branch)[0];
    let joined = Junction::of(func, condition).filter(|_| func.use_count(condition) == 1)?;
    let is_test = |value| {
        let is_comparison = matches!(func.expr(value), Some((Op::ICmp(_) | Op::FCmp(_), _)));
        func.use_count(value) == 1 && (is_comparison || Junction::of(func, value).is_some())
    };
    (func.block_of(func.def_inst(condition)?) == block && (is_test(joined.first) || is_test(joined.second)))
        .then_some(joined)
}

fn split(func: &mut Function, block: BlockId, second: BlockId, joined: Junction) {
    let branch = func.terminator(block);
    let (then, otherwise, loc) = (func.targets(branch)[0], func.targets(branch)[1], func.loc(branch));
    let condition = func.def_inst(func.args(branch)[0]).expect("a junction is an instruction");
    let weights = remove_terminator(func, branch);
    func.remove_inst(condition);
    let [taken, not_taken] = if joined.decisive { [then, second] } else { [second, otherwise] };
    let early = Builder::at_end(func, block, loc).branch(joined.first, taken, not_taken);
    let late = Builder::at_end(func, second, loc).branch(joined.second, then, otherwise);
    if let Some(&[yes, no]) = weights.as_deref() {
        // Each of the two tests is taken to decide equally often.
        let (yes, no) = (u64::from(yes), u64::from(no));
        let weights =
            if joined.decisive { [[yes, yes + 2 * no], [yes, 2 * no]] } else { [[2 * yes + no, no], [2 * yes, no]] };
        set_weights(func, early, &weights[0]);
        set_weights(func, late, &weights[1]);
    }
    sink(func, block, second);
}

/// Moves to `second` the last instructions of `block` that only it needs.
fn sink(func: &mut Function, block: BlockId, second: BlockId) {
    let mut may_move_loads = true;
    for inst in func.insts_backwards(block).skip(1).take(SINK_WINDOW).collect::<Vec<_>>() {
        let is_movable = match func.op(inst) {
            op if op.has_side_effects() => {
                may_move_loads = false;
                false
            }
            Op::Load(_) => may_move_loads,
            op => !matches!(op, Op::Phi | Op::Alloca { .. }),
        };
        let is_needed_there = |result| func.sole_user(result).is_some_and(|user| func.block_of(user) == second);
        if is_movable && func.results(inst).all(is_needed_there) {
            func.move_inst(inst, Position::Before(func.first_after_phis(second)));
        }
    }
}
