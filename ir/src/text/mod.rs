//! LLVM IR text, in and out.
//!
//! [`parse`] reads the text of LLVM 14 to 22, and lowers it to the forms of [`Op`](crate::Op) as it goes.

mod float;
mod parse;
mod spelling;

pub use parse::parse;
