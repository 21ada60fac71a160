//! Each rule, on functions that are built to trigger it.

mod choices;
mod expand_overflow;
mod narrow;
mod speculate;
mod trial;
mod unmerge_select;
mod unselect;
mod widen;
