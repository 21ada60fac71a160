//! The record of what the rules decided, for `--explain`.

use std::sync::Mutex;

use ir::{Global, Loc};

use crate::cost::Price;

/// One rewrite that a rule considered.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub rule: &'static str,
    pub function: String,
    pub loc: Loc,
    /// Of one run of the code around `loc`.
    pub before: Price,
    pub after: Price,
    pub taken: bool,
    /// What the prices do not tell.
    pub remark: Option<String>,
}

/// The default records nothing.
#[derive(Debug, Default)]
pub struct Decisions(Option<Mutex<Vec<(Loc, Decision)>>>);

impl Decisions {
    pub fn recording() -> Self {
        Self(Some(Mutex::default()))
    }

    /// `describe` is given the function's name.
    pub(crate) fn record(&self, function: &Global, describe: impl FnOnce(String) -> Decision) {
        if let Some(all) = &self.0 {
            let decision = describe(String::from_utf8_lossy(&function.name).into());
            all.lock().expect("no holder panics").push((function.loc, decision));
        }
    }

    /// Functions come in the order of the input. One thread makes all of a function's decisions, so they keep theirs.
    pub fn in_order(&self) -> Vec<Decision> {
        let mut all: Vec<_> = self.0.iter().flat_map(|all| all.lock().expect("no holder panics").clone()).collect();
        all.sort_by_key(|&(function, _)| function);
        all.into_iter().map(|(_, decision)| decision).collect()
    }
}
