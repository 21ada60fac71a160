//! What every pass over a function may read.

use std::fmt::Debug;
use std::sync::Arc;

use ir::{Function, Module};

use crate::Timings;
use crate::combine::Decisions;
use crate::cost::CostTable;
use crate::legality::Legality;

pub struct Context<'a> {
    /// Without its function bodies, which other threads are compiling.
    pub module: &'a Module,
    pub target: &'a dyn Legality,
    pub costs: &'a CostTable,
    pub options: &'a Options,
}

#[derive(Debug, Default)]
pub struct Options {
    pub level: OptLevel,
    /// Names of optional passes to skip.
    pub disabled: Vec<&'static str>,
    pub pairing: Pairing,
    pub timings: Timings,
    pub decisions: Decisions,
    pub observer: Option<Arc<dyn Observer>>,
}

/// Sees a function after each pass over the IR, and after each rule's turn.
pub trait Observer: Debug + Send + Sync {
    fn observe(&self, pass: &'static str, func: &Function);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum OptLevel {
    O0,
    O1,
    #[default]
    O2,
    O3,
}

/// Which operations on two words are split, of those that the target takes whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pairing {
    All,
    /// Those that cost no more in halves.
    #[default]
    Auto,
    None,
}

impl Options {
    pub fn optimizes(&self) -> bool {
        self.level > OptLevel::O0
    }

    /// Whether the optional pass of this name runs.
    pub fn enables(&self, pass: &str) -> bool {
        self.optimizes() && !self.disabled.contains(&pass)
    }

    pub(crate) fn show(&self, pass: &'static str, func: &Function) {
        self.observer.iter().for_each(|observer| observer.observe(pass, func));
    }
}
