//! What goes wrong, as text for a person.

use std::fmt;

/// Bad or unsupported input, or a failure of the system.
///
/// It prints as the command line reports it: with the file, line and column, and the text at that place, where the
/// error has a place. The wording may change between versions.
#[derive(Clone)]
pub struct Error {
    report: String,
}

impl Error {
    /// An error that has no place in the input.
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self { report: format!("error: {message}") }
    }

    pub(crate) fn in_sources(diagnostic: &ir::Diagnostic, sources: &ir::Sources) -> Self {
        Self { report: sources.render(diagnostic).trim_end().to_owned() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.report)
    }
}

/// The same as `Display`, so that `unwrap` shows the place readably.
impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl std::error::Error for Error {}
