//! Turns a panic, which is a bug of ours, into an error that names the function and asks for a report.
//!
//! The name travels as the panic's payload, so it crosses threads, and no hook is installed behind a host's back.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::{Diagnostic, Global, Loc};

/// What is being done to a function.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Activity {
    Reading,
    Verifying,
    Optimizing,
    Compiling,
}

impl Activity {
    /// Runs `work`, and lets a panic go on with the function's name.
    pub fn on<R>(self, function: &Global, work: impl FnOnce() -> R) -> R {
        let checked = || {
            // Tests have no other way to a panic.
            debug_assert!(*function.name != *format!("minicc.bug.{self}").as_bytes(), "a planted bug");
            work()
        };
        catch(checked).unwrap_or_else(|payload| {
            let context = format!(" while {self} '@{}'", function.name.escape_ascii());
            resume_unwind(Box::new(describe(payload, function.loc, &context)))
        })
    }
}

/// Runs `work`, and gives the error for a panic in it. Whatever `work` was changing must then be dropped.
pub fn catch_bug<R>(work: impl FnOnce() -> R) -> Result<R, Diagnostic> {
    catch(work).map_err(|payload| describe(payload, Loc::UNKNOWN, ""))
}

fn catch<R>(work: impl FnOnce() -> R) -> std::thread::Result<R> {
    catch_unwind(AssertUnwindSafe(work))
}

fn describe(payload: Box<dyn Any + Send>, loc: Loc, context: &str) -> Diagnostic {
    if let Some(described) = payload.downcast_ref::<Diagnostic>() {
        return described.clone();
    }
    let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    let (text, version) = (text.unwrap_or("a panic"), env!("CARGO_PKG_VERSION"));
    let message = format!(
        "internal error{context}: {text}\n\
         This is a bug in minicc {version}. Please send its maintainers this output, the options and the input."
    );
    Diagnostic::new(loc, message)
}
