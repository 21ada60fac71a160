//! Runs generated programs in the interpreter and compiled, and compares what they print.

mod campaign;
mod coverage;
mod passes;
mod subject;

pub use campaign::{Campaign, Failure, Report};
pub use coverage::Coverage;
pub(crate) use subject::output;
pub use subject::{Subject, Symptom, defined_output};
