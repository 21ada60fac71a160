//! The targets, and the three sinks of a compiled module: ELF, assembly text and the JIT.

#[macro_use]
mod forms;

pub mod aarch64;
pub mod cuda;
pub mod cycles;
pub mod jit;
pub mod ptx;
pub mod x86_64;

mod compiler;
mod output;
mod processor;
mod relocation;

pub use compiler::{Compiler, Stages};
pub use processor::{Arch, Processor, feature_edits};
pub use relocation::RelocationModel;
