//! What the tests that compile and run programs share. `docs/testing.md` describes the suites.

mod command;
mod compiler;
mod tools;

pub use command::{Finished, Run};
pub use compiler::{Profile, build_minicc, minicc, target_dir, workspace_root};
pub use tools::{Tool, run_trials, trial};
