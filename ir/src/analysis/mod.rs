//! Facts about a function. Each is computed whole, and is stale once the function's control flow changes.

mod cfg;
mod dominators;

pub use cfg::Cfg;
pub use dominators::Dominators;
