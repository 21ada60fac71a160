//! What the tests that compile and run programs share. `docs/testing.md` describes the suites.

pub mod csmith;
pub mod differential;
pub mod fuzz;
pub mod generate;
pub mod gpu;
pub mod prove;
pub mod reduce;

mod cache;
mod command;
mod compiler;
mod cpu;
pub mod filetest;
mod programs;
mod route;
mod tools;

pub use cache::cached;
pub use command::{Finished, Run};
pub use compiler::{Profile, build_minicc, minicc, target_dir, workspace_root};
pub use cpu::Cpu;
pub use programs::{Ir, Program, Source, matching};
pub use route::{Route, Via, emit_ir, in_scratch_folder, output_for, parse_file, passes_llvm_verifier};
pub use tools::{Tool, asserting, run_trials, trial};
