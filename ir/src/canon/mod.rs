//! The optimizer that knows no target. It gives each computation one form, even where another would be faster on some
//! processor: the selector's rules undo such a form by cost.
//!
//! [`optimize`] runs the heavy passes over a module, where it shows signs of work. [`run`] then gives each function
//! its canonical forms. `table` lists the passes of both, and each pass is a file. [`diamond`] and [`width`] are
//! mechanisms that the rules use too.

pub mod diamond;
pub mod width;

mod absorb_casts;
mod attributes;
mod call_graph;
mod carry_out;
mod constant_globals;
mod copy;
mod dead_stores;
mod drop_size_checks;
mod entries;
mod if_convert;
mod inline;
mod loops;
mod lower_queries;
mod mark_tail_calls;
mod merge_blocks;
mod merge_select;
mod number_values;
mod pipeline;
mod promote;
mod remove_unreachable;
mod share_slots;
mod simplify;
mod simplify_cfg;
mod sroa;
mod subject;
mod table;
mod tail_recursion;
mod thread_jumps;
mod three_way;

pub use pipeline::{Driver, Effort, optimize, run, stages};
use subject::{Signs, Subject};
pub use table::optional_passes;
