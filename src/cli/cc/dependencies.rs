//! The files of make rules that `-MD` and its kin have a tool write beside its output.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::{fs, ptr};

use super::{Input, Language, Words};
use crate::Error;
use crate::cli::arguments::Arguments;
use crate::cli::files::{self, Mode};

const THROUGH_PREPROCESSOR: [&str; 2] = ["-Wp,-MD,", "-Wp,-MMD,"];

/// The file that the user has named, if any.
pub fn named_file(words: &Words) -> Option<&OsStr> {
    words.values_of(&THROUGH_PREPROCESSOR).chain(words.values_of(&["-MF"])).last()
}

/// Where the rules for this input go, if they are wanted.
pub fn file(input: &Input, arguments: &Arguments) -> Option<PathBuf> {
    let words = &arguments.cc;
    let is_preprocessed =
        matches!(input.language, Language::C | Language::Cxx | Language::Cuda | Language::AssemblerWithCpp);
    let is_wanted = words.has_any(&["-MD", "-MMD"]) || words.has_any_starting(&THROUGH_PREPROCESSOR);
    let path = || named_file(words).map_or_else(|| target(input, arguments).with_extension("d"), PathBuf::from);
    (is_preprocessed && is_wanted).then(path)
}

fn target(input: &Input, arguments: &Arguments) -> PathBuf {
    arguments.output.clone().filter(|path| !files::is_standard(path)).unwrap_or_else(|| input.local_name("o"))
}

/// Gives `run_tool` the flags that name the file and its target, which a tool would name after its own output.
/// Inputs that share a file each have their rules in it, though each tool starts it anew.
pub fn with_flags<R>(
    input: &Input,
    arguments: &Arguments,
    run_tool: impl FnOnce(Vec<OsString>) -> Result<R, Error>,
) -> Result<R, Error> {
    let (words, mut flags) = (&arguments.cc, Vec::new());
    let Some(path) = file(input, arguments) else { return run_tool(flags) };
    if files::is_standard(&path) {
        return Err(Error::new("'-MF -' beside a compilation is not supported; use '-M' or '-MM' alone"));
    }
    if named_file(words).is_none() {
        flags.extend(["-MF".into(), path.clone().into()]);
    }
    if !words.has_any_starting(&["-MT", "-MQ"]) {
        flags.extend(["-MQ".into(), target(input, arguments).into()]);
    }
    let mut earlier = words.files().take_while(|&other| !ptr::eq(other, input));
    let is_shared = path.is_file() && earlier.any(|other| file(other, arguments).as_ref() == Some(&path));
    let earlier_rules = is_shared.then(|| fs::read(&path).unwrap_or_default());
    let result = run_tool(flags)?;
    if let Some(rules) = earlier_rules {
        files::write(&path, &[rules, files::read(&path)?.1].concat(), Mode::Data)?;
    }
    Ok(result)
}
