//! What the tests that compile and run programs share. `docs/testing.md` describes the suites.

pub mod differential;
pub mod generate;
pub mod gpu;
pub mod reduce;

mod cache;
mod command;
mod compiler;
pub mod filetest;
mod programs;
mod route;
mod tools;

pub use command::{Finished, Run};
pub use compiler::{Profile, build_minicc, minicc, target_dir, workspace_root};
pub use programs::{FrontEnd, Program, matching};
pub use route::{Route, Via, compile_with_gcc, emit_ir, in_scratch_folder, link, output_for};
pub use tools::{Tool, run_trials, trial};
