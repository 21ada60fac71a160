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
const REMOVE_UNREACHABLE: Pass =
    Pass { name: "remove-unreachable", summary: None, run: remove_unreachable::run, needs: Signs::empty() };
const MERGE_BLOCKS: Pass = optional("merge-blocks", "join a block to the only one that jumps to it", merge_blocks::run);
const PROMOTE: Pass = optional("promote", "keep stack objects in SSA values", promote::run);

/// For the functions that show a sign of work, callees first.
pub(super) const HEAVY: &[Pass] = &[REMOVE_UNREACHABLE, PROMOTE, MERGE_BLOCKS];

/// For every function, afterwards.
pub(super) const LIGHT: &[Pass] = &[
    REMOVE_UNREACHABLE,
    MERGE_BLOCKS,
    optional("if-convert", "turn cheap, safe arms into selects", if_convert::run),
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

/// The name and summary of each pass that can be turned off, once.
pub fn optional_passes() -> impl Iterator<Item = (&'static str, &'static str)> {
    let on_functions = HEAVY.iter().chain(LIGHT).filter_map(|pass| Some((pass.name, pass.summary?)));
    [REMOVE_UNUSED].into_iter().chain(on_functions).collect::<indexmap::IndexSet<_>>().into_iter()
}

const fn optional(name: &'static str, summary: &'static str, run: fn(&mut Subject)) -> Pass {
    Pass { name, summary: Some(summary), run, needs: Signs::empty() }
}

impl Pass {
    #[allow(dead_code)]
    const fn after(self, needs: Signs) -> Self {
        Self { needs, ..self }
    }
}
