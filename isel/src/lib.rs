//! The part of code generation that all targets share. Nothing here names a target.
//!
//! [`pipeline`] makes a function legal for a target, as [`legality`] defines that. [`machine`] takes it from there to
//! the [`code`] that is written out, asking a [`Target`] for instructions.

pub mod code;
pub mod combine;
pub mod cost;
pub mod legality;
pub mod legalize;
pub mod machine;
pub mod pipeline;
pub mod prepare;
pub mod registers;
pub mod thread_local;

mod context;
mod stack_protector;
mod target;
mod timings;

pub use context::{Context, Observer, OptLevel, Options, Pairing};
pub use target::{Arrival, Frame, Native, Target, Virtual};
pub use timings::Timings;
