//! Facts about a function. Each is computed whole, and is stale once the function's control flow changes.

mod cfg;
mod dominators;
mod known_bits;

pub use cfg::Cfg;
pub use dominators::Dominators;
pub use known_bits::KnownBits;
