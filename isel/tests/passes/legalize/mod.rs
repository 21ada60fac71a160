//! Legalizes small functions for two mock targets.

mod control_flow;
mod division;
mod floats;
mod integers;
mod memory;
mod quality;
mod vectors;
