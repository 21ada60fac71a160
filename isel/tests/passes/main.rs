//! Runs passes on small functions, and compares what the interpreter makes of them before and after.

mod canon;
mod harness;
mod legalize;
mod mock;
mod rules;
mod trees;
