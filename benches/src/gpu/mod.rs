//! Benchmarks of the PTX back end.

pub mod costs;
pub mod sass;
pub mod times;
