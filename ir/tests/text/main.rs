//! From text to a verified module and back.

mod diagnostics;
mod libraries;
mod linking;
mod lowering;
mod round_trips;
mod verifier;

use minicc_ir::{Module, Result, Sources, text, verify};

fn load_into(sources: &mut Sources, name: &str, source: &[u8]) -> Result<Module> {
    let file = sources.add(name, source)?;
    let module = text::parse(sources, file)?;
    verify::module(&module)?;
    Ok(module)
}

/// The verified module, or the rendered error.
fn try_load(source: impl AsRef<[u8]>) -> Result<Module, String> {
    let mut sources = Sources::new();
    load_into(&mut sources, "test.ll", source.as_ref()).map_err(|error| sources.render(&error))
}

fn load(source: impl AsRef<[u8]>) -> Module {
    try_load(source).unwrap_or_else(|error| panic!("{error}"))
}

/// Prints the module, and checks that the text is a fixed point of parsing and printing.
fn print_stably(module: &Module) -> String {
    let printed = text::print(module);
    assert_eq!(text::print(&load(&printed)), printed);
    printed
}

/// Checks that `text` has these whole lines, in this order.
fn assert_has_lines<'a>(text: &str, expected: impl IntoIterator<Item = &'a str>) {
    let mut lines = text.lines().map(str::trim);
    for line in expected {
        assert!(lines.any(|found| found == line), "no line `{line}` in its place in:\n{text}");
    }
}
