//! Names and strings as GNU as reads them.
//!
//! Quotes let through most characters, but inside an instruction's operand they do not protect all, and no escape
//! works everywhere. A local symbol with such a name goes by its number; for any other, there is no assembly.

use std::fmt::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use cranelift_entity::{EntityRef, PrimaryMap};
use ir::{Global, GlobalId, GlobalKind, Linkage, Result, Symbol};
use isel::code::SymbolNames;
use rustc_hash::FxHashSet;

use super::error_at;
use super::plan::Plan;

/// The spelling of each symbol, and whether anything has asked for it.
pub struct Spellings<'a> {
    plan: &'a Plan<'a>,
    globals: PrimaryMap<GlobalId, (Option<String>, AtomicBool)>,
}

impl<'a> Spellings<'a> {
    pub fn new(plan: &'a Plan<'a>) -> Self {
        // The assembler has a symbol for each section.
        let implicit = [".text", ".data", ".bss", ".eh_frame", ".note.GNU-stack"].into_iter();
        let implicit = implicit.chain(super::dwarf::SECTIONS.map(|id| id.name())).map(str::as_bytes);
        let taken: FxHashSet<_> =
            plan.sections.values().map(|(section, _)| &section.name[..]).chain(implicit).collect();
        let globals =
            plan.module.globals.iter().map(|(id, global)| (spell(id, global, &taken), AtomicBool::new(false)));
        Self { plan, globals: globals.collect() }
    }

    pub fn is_mentioned(&self, global: GlobalId) -> bool {
        self.globals[global].1.load(Ordering::Relaxed)
    }

    /// Fails if the text mentions a symbol that has no spelling.
    pub fn check(&self) -> Result<()> {
        match self.globals.iter().find(|&(id, (spelling, _))| spelling.is_none() && self.is_mentioned(id)) {
            Some((id, _)) => Err(error_at(&self.plan.module.globals[id], format!("is a name {UNSPELLABLE}"))),
            None => Ok(()),
        }
    }
}

pub const UNSPELLABLE: &str = "that GNU as cannot read; write an object file instead";

impl SymbolNames for Spellings<'_> {
    fn spelling(&self, symbol: Symbol) -> &str {
        match self.plan.bind(symbol) {
            Symbol::Global(id) => {
                let (spelling, is_mentioned) = &self.globals[id];
                is_mentioned.store(true, Ordering::Relaxed);
                spelling.as_deref().unwrap_or_default()
            }
            Symbol::Runtime(function) => function.name(),
        }
    }
}

/// Private names go on with a dot or an underscore after `.L`, and numbers with a digit, so none starts with `.LBB`.
fn spell(id: GlobalId, global: &Global, taken: &FxHashSet<&[u8]>) -> Option<String> {
    let name = &*global.name;
    let by_name = match global.linkage {
        _ if matches!(global.kind, GlobalKind::Label { .. }) => None,
        Linkage::Private if name.starts_with(b".") => word(&[b".L", name].concat()),
        Linkage::Private => word(&[b".L_", name].concat()),
        _ if is_temporary(name) || taken.contains(name) => None,
        _ => word(name),
    };
    by_name.or_else(|| global.linkage.is_local().then(|| format!(".L{}", id.index())))
}

/// The assembler keeps such names to itself.
fn is_temporary(name: &[u8]) -> bool {
    name == b"." || [".L", "..", "_.L_"].iter().any(|start| name.starts_with(start.as_bytes()))
}

/// A symbol's, section's or group's name, in quotes if it needs them.
pub fn word(name: &[u8]) -> Option<String> {
    let name = str::from_utf8(name).ok()?;
    let starts_word = |letter: char| letter.is_ascii_alphabetic() || "_.".contains(letter);
    if name.starts_with(starts_word) && name.chars().all(|letter| starts_word(letter) || letter.is_ascii_digit()) {
        return Some(name.to_owned());
    }
    let is_special = |letter: char| letter.is_control() || "\"\\@,;#%".contains(letter);
    (!name.is_empty() && !name.contains(is_special)).then(|| format!("\"{name}\""))
}

/// Appends the lines that give these bytes.
pub fn push_bytes(out: &mut String, bytes: &[u8]) {
    const BYTES_PER_LINE: usize = 64;
    bytes.chunks(BYTES_PER_LINE).for_each(|line| push_directive(out, ".ascii\t", line));
}

/// Appends a line that ends in a string.
pub fn push_directive(out: &mut String, start: &str, bytes: &[u8]) {
    out.extend(["\t", start, "\""]);
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => out.extend(['\\', byte.into()]),
            b'\n' => out.push_str("\\n"),
            b' '..=b'~' => out.push(byte.into()),
            _ => write!(out, "\\{byte:03o}").expect("a string takes any text"),
        }
    }
    out.push_str("\"\n");
}
