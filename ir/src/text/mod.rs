//! LLVM IR text, in and out.
//!
//! [`parse`] reads the text of LLVM 14 to 22, and lowers it to the forms of [`Op`](crate::Op) as it goes.
//! [`print()`] writes text that LLVM 22 accepts, and that parses back to the same text.

mod float;
mod parse;
mod print;
pub(crate) mod spelling;
mod traced;

pub use parse::{intrinsic_names, parse};
pub use print::{print, print_function, print_graph, trace_function};
pub use traced::Traced;
