//! The places of a built module: where in the front end's own source each call of the builder stands.

use std::panic::Location;
use std::sync::Arc;

use ir::{Diagnostic, Loc};

use crate::Error;

/// Indexed by [`Loc`]. Each has the name of the function that was being built, if any.
#[derive(Clone, Default)]
pub struct Callers(Vec<(&'static Location<'static>, Option<Arc<str>>)>);

impl Callers {
    #[track_caller]
    pub(super) fn note(&mut self, function: Option<&Arc<str>>) -> Loc {
        self.0.push((Location::caller(), function.cloned()));
        u32::try_from(self.0.len() - 1).map_or(Loc::UNKNOWN, Loc)
    }

    pub fn report(&self, Diagnostic { loc, message }: &Diagnostic) -> Error {
        match self.0.get(loc.0 as usize) {
            Some((caller, Some(function))) => Error::at(caller, format_args!("in function '{function}': {message}")),
            Some((caller, None)) => Error::at(caller, message),
            None => Error::new(message),
        }
    }
}
