//! Runs passes on small functions, and compares what the interpreter makes of them before and after.

mod canon;
mod cost_tables;
mod harness;
mod legalize;
mod mock;
mod pricing;
mod rules;
mod scalar;
mod trees;
