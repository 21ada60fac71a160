//! The optimizer that knows no target.

pub mod diamond;
