//! From compiled functions to a whole module's output.
//!
//! A `Plan` says which section each definition goes to, and which symbol each name means. The assembly writer prints
//! it. An `Image` is a plan laid out in bytes, which the ELF writer stores and the JIT maps.

pub(crate) mod architecture;
pub(crate) mod assembly;
pub(crate) mod dwarf;
pub(crate) mod elf;
pub(crate) mod exceptions;
pub(crate) mod image;
pub(crate) mod plan;
pub(crate) mod properties;
pub(crate) mod section;
pub(crate) mod sparse;
pub(crate) mod spelling;

mod relocatable;
mod unwind;

use ir::{Diagnostic, Global};

/// An error at a global's declaration that starts with its name.
pub(crate) fn error_at(global: &Global, predicate: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(global.loc, format!("'{}' {predicate}", global.name.escape_ascii()))
}
