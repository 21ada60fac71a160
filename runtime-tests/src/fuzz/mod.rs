//! A mutating fuzzer for IR text and cost tables. Any text must compile or get an error, in modest time and memory.
//!
//! The [`Campaign`] makes cases and watches [`Worker`] processes, which compile them with all internal checks on.
//! There is no coverage feedback. Instead most mutations keep a module valid, and valid mutants are mutated again.

mod campaign;
mod corpus;
mod graft;
mod mutate;
mod shrink;
mod stages;
mod text;
mod worker;

pub use campaign::{Budget, Campaign, Finding, Report};
pub use corpus::Corpus;
pub use shrink::shrink;
pub use stages::{Case, Progress, run_stages};
pub use worker::{Allowance, Worker, serve};
