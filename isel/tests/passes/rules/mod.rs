//! Each rule, on functions that are built to trigger it.

mod carry;
mod choices;
mod expand_overflow;
mod narrow;
mod regroup;
mod speculate;
mod strength_reduce;
mod trial;
mod unmerge_select;
mod unselect;
mod widen;
