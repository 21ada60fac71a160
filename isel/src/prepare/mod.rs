//! Optional passes that shape a function for selection. They run before legalization, and may use any operation.

pub mod divide_by_constant;
pub mod duplicate_returns;
pub mod infer_spaces;
pub mod split_branches;
