//! Has the system's assembler make the object of a module with inline assembly, which minicc cannot read.

use std::fs;
use std::process::{Output, Stdio};

use ir::{Diagnostic, Loc, Module};

use super::linker::failure;
use super::{Role, tools};
use crate::Error;
use crate::cli::arguments::Arguments;
use crate::cli::tell;
use crate::driver::Driver;
use crate::triple::Arch;

const SOURCE: &str = "inline.s";

/// Gives the object's bytes.
pub fn object(driver: &Driver, module: &mut Module, arguments: &Arguments) -> Result<Vec<u8>, Error> {
    let text = driver.generate(module, targets::Compiler::assembly)?;
    let folder = tempfile::tempdir().map_err(failure)?;
    let [source, object] = [SOURCE, "inline.o"].map(|name| folder.path().join(name));
    fs::write(&source, &text).map_err(failure)?;

    let mut cc = tools::cc(driver.arch())?;
    // A template may use whichever extensions its author knows the processor to have.
    cc.args((driver.arch() == Arch::AArch64).then_some("-Wa,-march=all"));
    // For `.incbin` and `.include`.
    cc.args(arguments.cc.values_of(&["-I"]).flat_map(|folder| ["-I".as_ref(), folder]));
    cc.args(arguments.cc.words_for(&[Role::Assembler, Role::Everywhere])).arg("-c").arg(&source).arg("-o").arg(&object);
    let Output { status, stderr, .. } = tools::run(cc.env("LC_ALL", "C").stderr(Stdio::piped()), &arguments.cc)?;
    let complaints = String::from_utf8_lossy(&stderr).replace(&*source.to_string_lossy(), SOURCE);
    if status.success() {
        tell(&complaints);
        return fs::read(&object).map_err(failure);
    }
    let placed = complaints.lines().find_map(|complaint| place(complaint, &text, module));
    Err(placed
        .map_or_else(|| Error::new(format!("the assembler failed: {}", complaints.trim())), |it| driver.report(it)))
}

/// Turns `inline.s:12: Error: ..` into an error at the function that has that line, or else at the `module asm`.
fn place(complaint: &str, text: &str, module: &Module) -> Option<Diagnostic> {
    let (number, message) = complaint.strip_prefix(SOURCE)?.strip_prefix(':')?.split_once(": Error: ")?;
    let lines: Vec<_> = text.lines().take(number.parse().ok()?).collect();
    let start = lines.iter().rposition(|&line| line == "\t.cfi_startproc");
    let label = start.and_then(|start| lines[start.checked_sub(1)?].strip_suffix(':'));
    let function = label.and_then(|label| module.find(label.trim_matches('"').trim_start_matches(".L_").as_bytes()));
    let at_top = module.assembly.as_ref().map_or(Loc::UNKNOWN, |&(_, loc)| loc);
    let message = format!("the assembler refuses `{}`: {message}", lines.last()?.trim());
    Some(Diagnostic::new(function.map_or(at_top, |id| module.globals[id].loc), message))
}
