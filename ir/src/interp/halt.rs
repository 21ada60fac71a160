//! The ways in which a program stops.

use std::fmt::Display;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitStatus {
    Exited(u8),
    Aborted,
}

impl ExitStatus {
    /// The status as a shell reports it.
    pub fn code(self) -> u8 {
        const SIGABRT: u8 = 6;
        match self {
            Self::Exited(code) => code,
            Self::Aborted => 128 + SIGABRT,
        }
    }
}

pub(super) enum Halt {
    /// `exit`, which runs the handlers and destructors first.
    Exit(u8),
    Terminate(ExitStatus),
    /// Becomes a diagnostic at the current instruction.
    Error(String),
}

pub(super) type Step<T = ()> = Result<T, Halt>;

pub(super) fn undefined(what: impl Display) -> Halt {
    Halt::Error(format!("undefined behaviour: {what}"))
}

pub(super) fn unsupported(what: impl Display) -> Halt {
    Halt::Error(format!("the interpreter does not support {what}"))
}

pub(super) fn signature_mismatch() -> Halt {
    undefined("the call does not match the callee's signature")
}
