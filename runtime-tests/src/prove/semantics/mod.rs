//! What a function does, as terms over its arguments and the world around it.
//!
//! | File | Job |
//! |---|---|
//! | `lane` | a scalar with its poison |
//! | `run` | the record of all runs of a function: their undefined behaviour, choices and calls |
//! | `control` | follows branches, and unrolls loops |
//! | `integers`, `floats` | arithmetic on one lane |
//! | `compute` | how lanes move and poison spreads |
//! | `objects`, `memory`, `accesses` | what a pointer points into, what lies there, and the instructions on it |
//! | `calls` | calls, intrinsics and attributes |
//!
//! An error says what is not supported.

mod accesses;
mod calls;
mod compute;
mod control;
mod floats;
mod integers;
mod lane;
mod memory;
mod objects;
mod run;

pub use lane::{Lane, Lanes};
pub use objects::{ObjectId, Places};
pub use run::{Call, Path, Run, Semantics};
