//! A seeded generator of well-defined programs, each of which prints a checksum of all that it computes.
//!
//! A function is a run of statements. A statement grows expression trees, whose inner values have one use, so that
//! selectors fold them. The roots go to a pool, where later trees find their leaves, and what nothing has used by the
//! end of its scope goes into the checksum. Operands are guarded so that nothing is undefined, and whatever LLVM
//! leaves open (the bits of a NaN, the sign of `minnum`'s zero) is hidden before it can be seen.
//!
//! Each program favours a few types and features of its own, as in swarm testing (Groce and others, 2012).
//! Two in five are [`naive`]: they have a front end's statements among the others.

mod body;
mod calls;
mod checksum;
mod conditions;
mod control;
mod flags;
mod floats;
mod idioms;
mod integers;
mod memory;
mod naive;
mod palette;
mod program;
mod vectors;

pub use program::{Dialect, Seed, generate};
pub(crate) use program::{declare, define};
