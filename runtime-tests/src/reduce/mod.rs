//! Shrinks a generated program while it stays interesting, by delta debugging (Zeller and Hildebrandt, 2002).
//!
//! Edits take no care to keep the program valid or well defined: the test of interest must see to both.

mod edits;
mod search;
mod tidy;

pub use search::reduce;
