//! Legalizes small functions for two mock targets, and compares what the interpreter makes of them before and after.

mod control_flow;
mod division;
mod floats;
mod harness;
mod integers;
mod memory;
mod mock;
mod quality;
mod vectors;
