//! The part of code generation that all targets share. Nothing here names a target.

pub mod code;
pub mod legality;
pub mod legalize;
pub mod prepare;

mod context;
mod timings;

pub use context::{Context, OptLevel, Options};
pub use timings::Timings;
