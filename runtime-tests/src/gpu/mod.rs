//! CUDA kernels, NVIDIA's tools, and the places where PTX can run.

mod kernels;
mod sass;

pub use kernels::{Kernel, Pairs, compile_with_llc, compile_with_minicc};
pub use sass::{Architecture, Effort, Sass, assemble};
