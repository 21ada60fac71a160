//! Names and strings as GNU as reads them.
//!
//! Inside an instruction's operand, quotes do not protect every character. A symbol with such a name goes by a numbered
//! stand-in, which directives that take any string tie to the name.

use std::cell::LazyCell;
use std::fmt::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use cranelift_entity::{EntityRef, PrimaryMap};
use ir::{Global, GlobalId, GlobalKind, Linkage, Result, RuntimeFn, Symbol, Visibility};
use isel::code::SymbolNames;
use rustc_hash::FxHashSet;

use super::error_at;
use super::plan::Plan;

/// The spelling of each symbol, and whether anything has asked for it.
pub struct Spellings<'a> {
    plan: &'a Plan<'a>,
    /// The assembler has a symbol for each section.
    sections: FxHashSet<&'a [u8]>,
    globals: PrimaryMap<GlobalId, (Spelling, AtomicBool)>,
}

pub struct Spelling {
    /// In operands. A reference through a label would keep the linker from choosing another definition.
    pub reference: String,
    /// Where it is defined, if that is not by the reference.
    label: Option<String>,
    /// In the symbol table, if the others only stand in for it.
    pub quoted: Option<String>,
}

impl Spelling {
    pub fn label(&self) -> &str {
        self.label.as_ref().unwrap_or(&self.reference)
    }

    /// For the directives that give a binding or a visibility.
    pub fn listed(&self) -> &str {
        self.quoted.as_ref().unwrap_or(&self.reference)
    }
}

impl<'a> Spellings<'a> {
    pub fn new(plan: &'a Plan<'a>) -> Self {
        let implicit = [".", ".text", ".data", ".bss", ".eh_frame", ".note.GNU-stack"].into_iter();
        let implicit = implicit.chain(super::dwarf::SECTIONS.map(|id| id.name())).map(str::as_bytes);
        let sections = plan.sections.values().map(|(section, _)| &section.name[..]).chain(implicit).collect();
        let runtime = RuntimeFn::all().map(|function| function.name().as_bytes());
        let mut names = Self { plan, sections, globals: PrimaryMap::new() };
        let taken = names.sections.iter().copied().chain(runtime).collect();
        let globals = plan.module.globals.iter().map(|(id, global)| (names.spell(id, global, &taken), false.into()));
        names.globals = globals.collect();
        names
    }

    /// This counts as a mention.
    pub fn of(&self, global: GlobalId) -> &Spelling {
        let (spelling, is_mentioned) = &self.globals[global];
        is_mentioned.store(true, Ordering::Relaxed);
        spelling
    }

    pub fn is_mentioned(&self, global: GlobalId) -> bool {
        self.globals[global].1.load(Ordering::Relaxed)
    }

    /// Fails if the text needs a public name that the assembler would take for something else.
    pub fn check(&self, text: &str) -> Result<()> {
        let is_separator = |letter: char| !letter.is_ascii_alphanumeric() && !"._\"".contains(letter);
        let own_labels = LazyCell::new(|| text.split(is_separator).map(str::as_bytes).collect::<FxHashSet<_>>());
        let is_misread = |&(id, global): &(GlobalId, &Global)| {
            let name = &*global.name;
            // `.weak`, `.hidden` and `.protected` know no octal escapes.
            let is_qualified = self.plan.is_weak(id) || global.visibility != Visibility::Default;
            let lacks_escape = is_qualified && name.iter().any(|&byte| needs_octal(byte, str::from_utf8(name).is_ok()));
            self.sections.contains(name) || lacks_escape || name.starts_with(b".L") && own_labels.contains(name)
        };
        let is_odd = |&(id, global): &(GlobalId, &Global)| {
            self.globals[id].0.quoted.is_some() && !global.linkage.is_local() && self.is_mentioned(id)
        };
        match self.plan.module.globals.iter().filter(is_odd).find(is_misread) {
            Some((_, global)) => {
                Err(error_at(global, "is a name that GNU as cannot read; write an object file instead"))
            }
            None => Ok(()),
        }
    }

    /// Private names go on with a dot or an underscore after `.L`, and numbers with a digit, so none starts with `.LBB`.
    /// A local symbol may not have a name in `taken`.
    fn spell(&self, id: GlobalId, global: &Global, taken: &FxHashSet<&[u8]>) -> Spelling {
        let (name, is_local) = (&*global.name, global.linkage.is_local());
        let is_reserved = is_temporary(name) || if is_local { taken } else { &self.sections }.contains(name);
        let direct = match global.linkage {
            _ if matches!(global.kind, GlobalKind::Label { .. }) => None,
            Linkage::Private if name.starts_with(b".") => operand(&[b".L", name].concat()),
            Linkage::Private => operand(&[b".L_", name].concat()),
            _ => operand(name).filter(|_| !is_reserved),
        };
        if let Some(reference) = direct {
            return Spelling { reference, label: None, quoted: None };
        }
        let label = format!(".L{}", id.index());
        if !is_local {
            return Spelling { reference: format!("{label}.ref"), label: Some(label), quoted: Some(quoted(name)) };
        }
        // Debuggers and profilers still want a name, as near to the true one as is free.
        let listed = if is_reserved { [name, format!(".{}", id.index()).as_bytes()].concat() } else { name.to_vec() };
        let is_free =
            !is_reserved || !is_temporary(&listed) && !taken.contains(&*listed) && self.plan.find(&listed).is_none();
        Spelling {
            reference: label,
            label: None,
            quoted: (global.linkage == Linkage::Internal && is_free).then(|| quoted(&listed)),
        }
    }
}

impl SymbolNames for Spellings<'_> {
    fn spelling(&self, symbol: Symbol) -> &str {
        match self.plan.bind(symbol) {
            Symbol::Global(id) => &self.of(id).reference,
            Symbol::Runtime(function) => function.name(),
        }
    }
}

/// The assembler keeps such names to itself, unless they are declared global.
fn is_temporary(name: &[u8]) -> bool {
    [".L", "..", "_.L_"].iter().any(|start| name.starts_with(start.as_bytes()))
}

/// `None` if no operand can hold the name.
fn operand(name: &[u8]) -> Option<String> {
    let is_special = |letter: char| letter.is_control() || "\"\\@,;#%".contains(letter);
    str::from_utf8(name).is_ok_and(|name| !name.contains(is_special)).then(|| word(name))
}

/// A name for a directive, in quotes if it needs them.
pub fn word(name: &[u8]) -> String {
    let starts_word = |byte: &u8| byte.is_ascii_alphabetic() || b"_.".contains(byte);
    if name.first().is_some_and(starts_word) && name.iter().all(|byte| starts_word(byte) || byte.is_ascii_digit()) {
        return String::from_utf8_lossy(name).into_owned();
    }
    quoted(name)
}

fn quoted(name: &[u8]) -> String {
    let is_text = str::from_utf8(name).is_ok();
    let escape = |&byte: &u8| match byte {
        b'"' | b'\\' => vec![b'\\', byte],
        _ if needs_octal(byte, is_text) => format!("\\{byte:03o}").into(),
        _ => vec![byte],
    };
    format!("\"{}\"", String::from_utf8_lossy(&name.iter().flat_map(escape).collect::<Vec<_>>()))
}

/// The output is UTF-8, so other letters than ASCII's stand for themselves only in a name that is too.
fn needs_octal(byte: u8, is_text: bool) -> bool {
    byte.is_ascii_control() || !byte.is_ascii() && !is_text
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
