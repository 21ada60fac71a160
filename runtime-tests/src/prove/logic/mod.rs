//! Formulas over bit vectors, and Z3's answers about them.
//!
//! | File | Job |
//! |---|---|
//! | `term` | the graph of terms, and what each kind computes |
//! | `fold` | the identities that are applied as terms are built |
//! | `words` | the operations that terms are built with |
//! | `formula` | walks over terms: substitution, evaluation, and variables in the place of oracles |
//! | `samples` | boundary values for a formula's variables |
//! | `bits`, `integers` | two spellings in SMT-LIB; the second is made of `linear` forms |
//! | `solver` | runs Z3 |

mod bits;
mod fold;
mod formula;
mod integers;
mod linear;
mod samples;
mod solver;
mod term;
mod words;

pub use formula::{Formula, Model, Reading, answer_oracles, substitute};
pub use solver::{Answer, Solver};
pub use term::{Kind, Node, Question, Role, Term};
