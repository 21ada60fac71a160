//! Rewrites a function into operations and types that the target has; [`crate::legality`] states the result.
//!
//! An illegal instruction is rewritten where it stands, in terms of the parts of its operands, and what that emits is
//! legalized in turn. `Unpack` takes the parts out of an operand and `Pack` joins those of a result, so a rewrite needs
//! to know nothing of its neighbours: the two cancel as the instructions are built, and so do parts that are zero.
//!
//! Rewrites use an operand more than once without freezing it. That is sound since nothing from here on gives a value
//! different bits at different uses, except the constant `undef`, which arithmetic reads as zero.
//!
//! | File | Job |
//! |---|---|
//! | `sweep` | visits the instructions, and sends each illegal one to its rewrite |
//! | `parts`, `bit_image`, `boundary` | how values are held: in general, across bitcasts, across calls |
//! | `promote`, `split`, `expand`, `bit_tricks`, `multiply`, `divide` | integers: in a wider type, in words, by other operations |
//! | `pairs`, `bounds` | which operations are split though the target takes them whole; which sums cannot wrap |
//! | `float`, `convert`, `bfloat`, `library` | floats, their conversions, and calls to the runtime |
//! | `vector`, `round_trips` | vectors: by other operations, by pieces or by lanes |
//! | `memory`, `bulk_memory`, `atomic`, `intrinsic` | accesses, and what computes no arithmetic |
//! | `switch`, `clusters`, `indirect`, `demote`, `returns_twice`, `far_values`, `dead_code` | control flow |
//! | `check` | tests the result against the contract |

mod atomic;
mod bfloat;
mod bit_image;
mod bit_tricks;
mod boundary;
mod bounds;
mod bulk_memory;
mod check;
mod clusters;
mod convert;
mod dead_code;
mod demote;
mod divide;
mod expand;
mod far_values;
mod float;
mod indirect;
mod intrinsic;
mod library;
mod memory;
mod multiply;
mod pairs;
mod parts;
mod promote;
mod returns_twice;
mod round_trips;
mod split;
mod sweep;
mod switch;
mod vector;

use ir::analysis::Cfg;
use ir::edges::EdgeEdits;
use ir::{Function, Op, unwinding};

pub use check::check;
pub(crate) use check::is_legal;
pub(crate) use expand::overflow_by_comparison;

use crate::Context;

use sweep::Legalizer;

pub fn run(func: &mut Function, cx: &Context) -> ir::Result<()> {
    indirect::merge_branches(func);
    unwinding::unwinders(func).iter().for_each(|(&pad, invokes)| unwinding::separate_pads(func, pad, invokes));
    let mut edits = EdgeEdits::default();
    for block in func.blocks().collect::<Vec<_>>() {
        if !edits.fold_terminator(func, block) && func.op(func.terminator(block)) == Op::Switch {
            switch::lower(func, block, cx, &mut edits);
        }
    }

    let mut legalizer = Legalizer::new(func, cx);
    legalizer.bridge_params()?;
    let mut cfg = settle(&mut legalizer, edits)?;
    legalizer.tidy_pairs();
    if cx.options.optimizes() {
        legalizer.avoid_round_trips();
    }
    // An instruction may have been legal only for what an operand was, such as a splat, and a load is not that.
    while returns_twice::demote_live_values(&mut legalizer, &cfg) {
        cfg = settle(&mut legalizer, EdgeEdits::default())?;
    }
    Ok(())
}

/// Sweeps until every instruction is legal.
fn settle(legalizer: &mut Legalizer, mut edits: EdgeEdits) -> ir::Result<Cfg> {
    loop {
        let cfg = std::mem::take(&mut edits).finish(legalizer);
        far_values::bound_liveness(legalizer, &cfg);
        legalizer.sweep(&cfg)?;
        if !legalizer.change_control_flow(&mut edits) {
            legalizer.remove_dead_code();
            return Ok(cfg);
        }
    }
}
