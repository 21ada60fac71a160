//! The modules that make the rules fire.
//!
//! | File | Gives |
//! |---|---|
//! | `simplifier` | the cases of the simplifier's own test, as they are and at other widths |
//! | `operations` | each integer operation alone, for the legalizer, and divisions by constants |
//! | `random` | expression trees and carry chains |
//!
//! This file reads the file tests, and the templates in `runtime-tests/proofs`.

mod operations;
mod random;
mod simplifier;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use ir::{Module, Sources};
use strum::VariantArray;

pub use operations::{divisions, every_operation, operations};
pub use random::{carry_chain, expression};
pub use simplifier::simplifier;

use super::{Case, Machine};
use crate::{matching, workspace_root};

pub const WIDTHS: [u32; 4] = [8, 16, 32, 64];

pub fn parse(name: &str, text: &str) -> Result<Module> {
    let mut sources = Sources::new();
    let parsed = sources.add(name, text).and_then(|file| ir::text::parse(&sources, file));
    let verified = parsed.and_then(|module| ir::verify::module(&module).map(|()| module));
    verified.map_err(|error| anyhow!(sources.render(&error)))
}

pub fn file(path: &Path) -> Result<Case> {
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    let name = path.strip_prefix(workspace_root()).unwrap_or(path).display().to_string();
    Ok(Case { name, text, machines: Machine::VARIANTS.to_vec(), only: None })
}

/// Those that match a pattern, but for the ones that are meant to be invalid.
pub fn file_tests(pattern: &str) -> Result<Vec<Case>> {
    let paths = matching(&workspace_root().join("runtime-tests/filetests"), pattern)?;
    let cases = paths.iter().filter_map(|path| file(path).ok()).map(for_its_target);
    Ok(cases.filter(|case| !case.text.contains("; ERROR:") && parse(&case.name, &case.text).is_ok()).collect())
}

/// The tables that force rules are for the tests of the rules.
fn for_its_target(case: Case) -> Case {
    let machines = match case.name.split('/').nth(2) {
        Some("canon" | "rules") => return case,
        Some("ptx") => vec![Machine::Nvptx64],
        Some("aarch64") => vec![Machine::Aarch64],
        _ => vec![Machine::X86_64],
    };
    Case { machines, ..case }
}

/// In a template, `iN` is an integer of the width, `iH` of half of it and `iD` of double. `$N` and `$H` are numbers.
pub fn templates(width: u32) -> Result<Vec<Case>> {
    let instance =
        |case: Case| Case { name: format!("{} at {width} bits", case.name), text: sized(&case.text, width), ..case };
    let paths = matching(&workspace_root().join("runtime-tests/proofs"), "*.ll")?;
    paths.iter().map(|path| file(path).map(instance)).collect()
}

fn sized(template: &str, width: u32) -> String {
    let sizes = [('N', width), ('H', width.div_ceil(2)), ('D', 2 * width)];
    sizes.iter().fold(template.to_owned(), |text, (letter, bits)| {
        text.replace(&format!("i{letter}"), &format!("i{bits}")).replace(&format!("${letter}"), &bits.to_string())
    })
}

/// A function `@f` of `%a`, `%b` and so on, which returns `%r`. Semicolons end the lines of the body.
pub fn function(params: &[&str], result: &str, body: &str) -> String {
    let params: Vec<_> = params.iter().zip('a'..).map(|(ty, name)| format!("{ty} %{name}")).collect();
    format!("define {result} @f({}) {{\n{}\nret {result} %r\n}}\n", params.join(", "), body.replace("; ", "\n"))
}

/// The [`function`] of a line of the form `parameters -> result | body`.
pub fn from_line(line: &str) -> Option<String> {
    let (types, body) = line.split_once(" | ")?;
    let (params, result) = types.split_once(" -> ")?;
    Some(function(&params.split(", ").collect::<Vec<_>>(), result, body))
}
