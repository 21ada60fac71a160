//! A translation validator: asks Z3 whether what a pass has made of a function refines it. `docs/trust.md` says what a
//! proof covers.
//!
//! | File | Job |
//! |---|---|
//! | `steps` | compiles a module, and keeps each function before and after each pass that changes it |
//! | `semantics` | turns a function into terms |
//! | `differences` | states the ways in which one function may fail to refine another |
//! | `verdict` | decides whether it does |
//! | `logic` | terms, their SMT-LIB, and Z3 |
//! | `counterexample` | shows an input on which it does not, and replays that in the interpreter |
//! | `corpus` | the modules that make the rules fire |
//! | `report` | proves many modules, and counts the verdicts by rule |

pub mod corpus;
pub mod logic;
pub mod semantics;

mod counterexample;
mod differences;
mod report;
mod steps;
mod verdict;

pub use counterexample::{Counterexample, arguments, interpret};
pub use report::{Finding, Limits, Report, rules};
pub use steps::{Case, Machine, Step};
pub use verdict::{Pair, Verdict};
