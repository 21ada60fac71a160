//! The targets, and the three sinks of a compiled module: ELF, assembly text and the JIT.

pub mod cuda;
pub mod cycles;
pub mod jit;
pub mod ptx;
pub mod x86_64;

mod compiler;
mod output;
mod processor;

pub use compiler::Compiler;
pub use processor::{Arch, Processor};

/// Where the code may be loaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RelocationModel {
    /// Anywhere, in an executable or in a shared library.
    #[default]
    Pic,
    /// In an executable, where the linker can bring any data within reach.
    Static,
}
