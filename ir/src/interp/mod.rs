//! The reference semantics: runs a verified module, before or after any pass, without calling host code.
//!
//! - Poison is a value, lane by lane in registers and bit by bit in memory. It is reported where its use is undefined.
//! - Whatever LLVM leaves arbitrary (undef, frozen poison, fresh memory, addresses) follows from [`Options::junk`]. So
//!   copying padding is no error, and a program whose output changes with the junk depends on something arbitrary.
//! - A pointer is an address. Objects lie far apart and no address is used twice, so an access just out of bounds or
//!   to a dead object is reported; one that jumps into another live object is not.
//! - There is one thread, and nothing throws.
//!
//! `library` lists the outside functions that a program may call.

mod calls;
mod compute;
mod datum;
mod execute;
mod globals;
mod halt;
mod library;
mod machine;
mod memory;
mod varargs;

pub use calls::{MAX_CALL_DEPTH, Slots};
pub use datum::{Datum, Lane};
pub use halt::ExitStatus;
pub use machine::{Interpreter, Observer, Options};
