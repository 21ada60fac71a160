//! Runs passes on small functions, and compares what the interpreter makes of them before and after.

mod harness;
mod legalize;
mod mock;
mod rules;
