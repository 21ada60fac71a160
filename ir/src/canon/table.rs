//! The passes, in the order in which they run.

use super::*;

#[derive(Clone, Copy)]
pub(super) struct Pass {
    pub name: &'static str,
    /// What an optional pass does. A required one has none.
    pub summary: Option<&'static str>,
    pub run: fn(&mut Subject),
    /// The pass is skipped unless all of these have been seen.
    pub needs: Signs,
}

// An unreachable instruction may use its own result, which no other pass is ready for.
const REMOVE_UNREACHABLE: Pass = required("remove-unreachable", remove_unreachable::run);
const MERGE_BLOCKS: Pass = optional("merge-blocks", "join a block to the only one that jumps to it", merge_blocks::run);
const PROMOTE: Pass = optional("promote", "keep stack objects in SSA values", promote::run);
const SIMPLIFY: Pass =
    optional("simplify", "propagate constants, and give expressions their simplest form", simplify::run);
const SIMPLIFY_CFG: Pass = optional("simplify-cfg", "drop needless edges, blocks and tests", simplify_cfg::run);
const NUMBER_VALUES: Pass =
    optional("number-values", "reuse what has been computed, loaded, stored or tested", number_values::run);
const THREAD_JUMPS: Pass = optional("thread-jumps", "go around a branch that the way to it decides", thread_jumps::run);
const THREE_WAY: Pass = optional("three-way", "test the operands of scmp and ucmp, not their result", three_way::run);
const DEAD_STORES: Pass = optional("dead-stores", "remove the stores that nothing reads", dead_stores::run);
const SROA: Pass = optional("sroa", "split stack objects into their fields", sroa::run);
const INLINE: Pass = optional("inline", "put a function's body in the place of its call", inline::run);
const IF_CONVERT: Pass = optional("if-convert", "turn cheap, safe arms into selects", if_convert::run);
const UNROLL: Pass = optional("unroll", "repeat the body of a small loop with a constant count", loops::unroll::run);

/// For the functions that show a sign of work, callees first.
pub(super) const HEAVY: &[Pass] = &[
    REMOVE_UNREACHABLE,
    // A pointer to an aggregate is often held in a variable.
    PROMOTE,
    SROA,
    PROMOTE,
    // The inliner then sees which arguments are constant, and which calls are dead.
    SIMPLIFY,
    SIMPLIFY_CFG,
    INLINE,
    required("inherit-attributes", attributes::inherit),
    SIMPLIFY.after(Signs::INLINED),
    optional("drop-size-checks", "drop the check of a fortified copy that fits", drop_size_checks::run),
    SROA,
    PROMOTE,
    SIMPLIFY_CFG.after(Signs::INLINED),
    NUMBER_VALUES,
    SIMPLIFY,
    THREE_WAY,
    SIMPLIFY_CFG,
    THREAD_JUMPS,
    SIMPLIFY_CFG,
    optional("tail-recursion", "turn a function that ends in a call of itself into a loop", tail_recursion::run),
    IF_CONVERT,
    optional("rotate", "move a loop's test to its end", loops::rotate::run),
    SIMPLIFY.after(Signs::LOOPS),
    SIMPLIFY_CFG.after(Signs::LOOPS),
    optional("hoist", "move invariant computations and loads out of loops", loops::hoist::run).after(Signs::LOOPS),
    optional("loop-idioms", "turn a loop into memset, memcpy or nothing", loops::idioms::run).after(Signs::LOOPS),
    UNROLL.after(Signs::LOOPS),
    // The loop around one that was unrolled may be next.
    SIMPLIFY.after(Signs::UNROLLED),
    SIMPLIFY_CFG.after(Signs::UNROLLED),
    UNROLL.after(Signs::UNROLLED),
    SROA.after(Signs::UNROLLED),
    PROMOTE.after(Signs::UNROLLED),
    NUMBER_VALUES,
    SIMPLIFY,
    THREAD_JUMPS,
    DEAD_STORES,
    SIMPLIFY_CFG,
    optional("mark-tail-calls", "mark the calls that need nothing in the frame", mark_tail_calls::run),
    optional("infer-attributes", "find the functions that are pure, or do not unwind or return", attributes::infer),
    required("compact", copy::compact),
];

/// For the functions that call an `alwaysinline` one, but are not to be optimized.
pub(super) const FORCED: &[Pass] = &[REMOVE_UNREACHABLE, required("inline-always", inline::run_forced)];

/// For every function, afterwards.
pub(super) const LIGHT: &[Pass] = &[
    REMOVE_UNREACHABLE,
    required("lower-queries", lower_queries::run),
    optional("share-slots", "give one place to stack objects that are never alive together", share_slots::run),
    THREE_WAY,
    MERGE_BLOCKS,
    IF_CONVERT,
    // Before the truncates of a sum can be absorbed.
    optional("carry-out", "turn the top bit of a widened sum into uadd.with.overflow", carry_out::run),
    // Truncates first, so that no tree is widened only to be narrowed.
    optional("absorb-truncate", "compute a truncated tree in the narrow type", absorb_casts::truncates),
    optional("absorb-extension", "compute an extended tree in the wide type", absorb_casts::extensions),
    optional("merge-select", "extend a select rather than both of its choices", merge_select::run),
];

/// The name and summary of a pass over the whole module.
pub(super) type ModulePass = (&'static str, &'static str);

pub(super) const REMOVE_UNUSED: ModulePass = ("remove-unused", "drop the functions and variables that nothing needs");
pub(super) const CONSTANT_GLOBALS: ModulePass = ("constant-globals", "make constants of variables that are only read");

/// The name and summary of each pass that can be turned off, once.
pub fn optional_passes() -> impl Iterator<Item = (&'static str, &'static str)> {
    let on_functions = HEAVY.iter().chain(LIGHT).filter_map(|pass| Some((pass.name, pass.summary?)));
    [REMOVE_UNUSED, CONSTANT_GLOBALS].into_iter().chain(on_functions).collect::<indexmap::IndexSet<_>>().into_iter()
}

const fn required(name: &'static str, run: fn(&mut Subject)) -> Pass {
    Pass { name, summary: None, run, needs: Signs::empty() }
}

const fn optional(name: &'static str, summary: &'static str, run: fn(&mut Subject)) -> Pass {
    Pass { name, summary: Some(summary), run, needs: Signs::empty() }
}

impl Pass {
    const fn after(self, needs: Signs) -> Self {
        Self { needs, ..self }
    }
}
