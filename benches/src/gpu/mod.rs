//! Benchmarks of the PTX back end.

pub mod sass;
