//! Facts about a function. Each is computed whole, and is stale once the function's control flow changes.

mod address;
mod alias;
mod cfg;
mod counter_range;
mod demanded_bits;
mod dominators;
mod facts;
mod frequency;
mod frontiers;
mod induction;
mod interval;
mod known_bits;
mod loops;
mod probability;
mod rounds;
mod tbaa;

pub use address::{Address, Root};
pub use alias::{Aliases, Location, Object, Reach};
pub use cfg::Cfg;
pub use counter_range::{Counter, CounterRanges};
pub use demanded_bits::{demanded_bits, demanded_bits_at};
pub use dominators::Dominators;
pub use facts::{
    Claim, Fact, Junction, decide, facts_of_condition, facts_on_edge, is_never_null, narrow_by, tested_interval,
};
pub use frequency::Frequencies;
pub use frontiers::Frontiers;
pub use induction::{ExitTest, Induction, SimpleLoop};
pub use interval::Interval;
pub use known_bits::KnownBits;
pub use loops::Loops;
pub use probability::Probabilities;
pub use rounds::Rounds;
