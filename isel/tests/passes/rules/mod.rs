//! Each rule, on functions that are built to trigger it.

mod expand_overflow;
mod trial;
mod unmerge_select;
