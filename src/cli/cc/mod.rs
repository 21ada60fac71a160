//! What makes minicc a `cc`: the flags that build systems pass, clang as the front end, and the system's linker.
//!
//! | File | Job |
//! |---|---|
//! | `flags` | the table that says who each flag is for |
//! | `words` | sorts a command line by that table |
//! | `input` | what language a file is in |
//! | `front_end` | C to IR, preprocessing and dependency files |
//! | `linker` | assembling and linking |
//! | `queries` | answers to `-dumpmachine` and its kin |
//! | `tools` | finds and runs clang and `cc` |

pub mod dependencies;
pub mod front_end;
pub mod linker;
pub mod queries;

pub mod assembler;
mod flags;
mod input;
mod tools;
mod words;

pub use flags::Role;
pub use input::{Input, Language};
pub use words::{Flag, Word, Words};
