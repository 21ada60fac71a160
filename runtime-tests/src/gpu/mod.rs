//! CUDA kernels, NVIDIA's tools, and the places where PTX can run.

mod device;
mod emulator;
mod kernels;
mod programs;
mod sass;

pub use device::Device;
pub use kernels::{Kernel, Pairs, benchmark_launch, checksum, compile_with_llc, compile_with_minicc};
pub(crate) use programs::{as_kernel, output_of_kernel};
pub use sass::{Architecture, Effort, Sass, assemble};
pub use targets::cuda::{Argument, Launch, Outcome};
