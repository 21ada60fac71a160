//! What goes wrong, as text for a person.

use std::fmt;

/// Bad or unsupported input, a failure of the system, or a bug in minicc, which does not unwind into the caller.
///
/// It prints as the command line reports it: with the file, line and column, and the text at that place, where the
/// error has a place. The wording may change between versions.
#[derive(Clone)]
pub struct Error {
    report: String,
    pub(crate) is_bug: bool,
}

impl Error {
    /// An error that has no place in the input.
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self { report: format!("error: {message}"), is_bug: false }
    }

    pub(crate) fn at(place: impl fmt::Display, message: impl fmt::Display) -> Self {
        Self { report: format!("{place}: error: {message}"), is_bug: false }
    }

    pub(crate) fn into_bug(self) -> Self {
        Self { is_bug: true, ..self }
    }

    /// A tool has failed, and has said why.
    pub(crate) fn already_reported() -> Self {
        Self { report: String::new(), is_bug: false }
    }

    /// For a place in IR that the user never sees: `text` is what clang made of the file `name`.
    pub(crate) fn in_generated(name: &str, text: &[u8], offset: usize, message: &str) -> Self {
        let definition = definition_at(&String::from_utf8_lossy(text), offset).unwrap_or_default();
        Self::at(name, definition + message)
    }

    pub(crate) fn in_sources(diagnostic: &ir::Diagnostic, sources: &ir::Sources) -> Self {
        Self { report: sources.render(diagnostic).trim_end().to_owned(), is_bug: false }
    }
}

/// Names the function or variable that a place belongs to. This counts on the way in which clang lays out its text.
fn definition_at(text: &str, offset: usize) -> Option<String> {
    let end = offset + text.get(offset..)?.find('\n')?;
    let is_in_body = |line: &str| {
        line.is_empty() || line.starts_with(' ') || line.split(' ').next().is_some_and(|it| it.ends_with(':'))
    };
    let line = text[..end].lines().rfind(|line| !is_in_body(line))?;
    let line = match line.strip_prefix("attributes ").and_then(|rest| rest.split(' ').next()) {
        Some(group) => {
            text.lines().find(|line| line.starts_with("define ") && line.split(' ').any(|it| it == group))?
        }
        None => line,
    };
    let name = line.split_once('@')?.1.split(['(', ' ']).next()?.trim_matches('"').trim_start_matches("\\01");
    let kind = if line.starts_with("define ") { "function " } else { "" };
    ["define ", "declare ", "@"].iter().any(|start| line.starts_with(start)).then(|| format!("in {kind}'{name}': "))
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
