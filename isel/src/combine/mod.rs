//! Rewrites that pay on some processors and not on others. Each asks what code costs, never which target this is.
//!
//! | File | Job |
//! |---|---|
//! | `rules` | the table of rules, and the passes that run it |
//! | `combiner` | what a rule works with: the function, its analyses, and the one place that decides |
//! | `draft` | new instructions beside the old ones that they would replace |
//! | `count_down` | a loop's exit test as a count down to zero, for two rules |
//! | `odds` | how predictable a condition looks, for two rules |
//! | `resize`, `pressure` | what `narrow` and `widen` share, and the registers that are left for them |
//! | `decisions` | the record for `--explain` |
//!
//! Every other file is one rule. `docs/rules.md` describes them.

mod carry;
mod combiner;
mod count_down;
mod decisions;
mod draft;
mod expand_overflow;
mod narrow;
mod odds;
mod pressure;
mod regroup;
mod resize;
mod rules;
mod speculate;
mod strength_reduce;
mod unmerge_select;
mod unselect;
mod widen;

pub use decisions::{Decision, Decisions};
pub use rules::{run, run_late, summaries};

use combiner::Combiner;
use rules::{Action, Rule, Stages};
