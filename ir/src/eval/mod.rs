//! What arithmetic computes on one lane. The interpreter and constant folding share it, so they cannot disagree.
//!
//! No operand here is poison or undef: how those spread is the caller's business.

pub mod float;
pub mod int;

mod lane;

pub use lane::{Results, lane};

/// Why an operation has no ordinary result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Poison,
    /// Undefined behaviour, and what caused it.
    Undefined(&'static str),
}

/// `value`, unless the operation broke a promise.
fn poison_if<T>(broken: bool, value: T) -> Result<T, Fault> {
    if broken { Err(Fault::Poison) } else { Ok(value) }
}
