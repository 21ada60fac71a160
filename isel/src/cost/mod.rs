//! What code costs, in cycles.
//!
//! A [`CostTable`] holds what is known of a processor. [`price`] applies it to a [`Region`] of a function, for every
//! rule and for `--measure` alike. `docs/costs.md` describes the table's format and the model.

mod estimate;
mod graph;
mod opcode;
mod parse;
mod price;
mod print;
mod region;
mod selection;
mod table;

pub use estimate::of_operation;
pub use opcode::Opcode;
pub use price::{Bound, Price, price};
pub use region::{Flow, Odds, Predictability, Region};
pub use table::{Cost, CostTable, Folds, FreeCast, Member, Origin, Timing, Unit};
