//! Errors in the input, with their places. A panic, in contrast, is a bug of ours.

/// A byte offset into the input files, as if they stood end to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loc(pub u32);

impl Loc {
    pub const UNKNOWN: Self = Self(u32::MAX);
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub loc: Loc,
    pub message: String,
}

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

impl Diagnostic {
    pub fn new(loc: Loc, message: impl Into<String>) -> Self {
        // A message may quote a type or a name of any length.
        const LONGEST: usize = 2000;
        let mut message = message.into();
        if message.len() > LONGEST {
            let middle =
                message.floor_char_boundary(LONGEST / 2)..message.ceil_char_boundary(message.len() - LONGEST / 2);
            message.replace_range(middle, " ... ");
        }
        Self { loc, message }
    }

    /// Valid input that minicc does not take.
    pub fn unsupported(loc: Loc, what: impl std::fmt::Display) -> Self {
        Self::new(loc, format!("{what} is not supported"))
    }
}
