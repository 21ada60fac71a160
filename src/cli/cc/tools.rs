//! Finds and runs the two programs that minicc relies on: clang for C, and `cc` to assemble and link.

use std::env;
use std::ffi::OsStr;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use super::Words;
use crate::Error;
use crate::cli::tell;
use crate::triple::Arch;

/// Those whose IR minicc reads.
const CLANG_VERSIONS: RangeInclusive<u32> = 14..=22;

pub fn clang() -> Result<Command, Error> {
    let names = CLANG_VERSIONS.rev().map(|version| format!("clang-{version}")).chain(["clang".to_owned()]);
    find("MINICC_CLANG", names).ok_or_else(|| {
        let (oldest, newest) = CLANG_VERSIONS.into_inner();
        Error::new(format!(
            "C input needs clang {oldest} to {newest}, and there is none in PATH; \
             install it, as with 'apt install clang', or name it in MINICC_CLANG"
        ))
    })
}

pub fn cc(arch: Arch) -> Result<Command, Error> {
    let cross = format!("{arch}-linux-gnu-gcc");
    let (names, package) = if is_host(arch) {
        (vec!["cc".to_owned(), "gcc".to_owned()], "gcc".to_owned())
    } else {
        (vec![cross], format!("gcc-{arch}-linux-gnu").replace('_', "-"))
    };
    let wanted = names[0].clone();
    find("MINICC_CC", names).ok_or_else(|| {
        Error::new(format!(
            "assembling and linking need '{wanted}', and there is none in PATH; \
             install it, as with 'apt install {package}', or name it in MINICC_CC"
        ))
    })
}

pub fn is_host(arch: Arch) -> bool {
    Arch::of_triple(env::consts::ARCH) == Some(arch)
}

/// The program that `variable` names, or else the first of `names` that is not minicc itself under another name.
fn find(variable: &str, names: impl IntoIterator<Item = String>) -> Option<Command> {
    let search = || {
        let folders: Vec<_> = env::split_paths(&env::var_os("PATH")?).collect();
        let own = env::current_exe().ok();
        let is_other = |path: &PathBuf| path.is_file() && path.canonicalize().ok() != own;
        names.into_iter().find_map(|name| folders.iter().map(|folder| folder.join(&name)).find(is_other))
    };
    env::var_os(variable).map(PathBuf::from).or_else(search).map(Command::new)
}

/// The tool reads and prints for itself, unless its output is piped. Under `-v`, the command is shown first.
pub fn run(command: &mut Command, words: &Words) -> Result<Output, Error> {
    let program = command.get_program().to_owned();
    if words.has_any(&["-v"]) {
        let line: Vec<_> = [&*program].into_iter().chain(command.get_args()).collect();
        tell(&format!("minicc: {}\n", line.join(OsStr::new(" ")).display()));
    }
    let output = command.spawn().and_then(|child| child.wait_with_output());
    output.map_err(|error| Error::new(format!("cannot run '{}': {error}", program.display())))
}

/// For a tool whose own messages say all that there is to say about a failure.
pub fn succeed(command: &mut Command, words: &Words) -> Result<Vec<u8>, Error> {
    let Output { status, stdout, .. } = run(command, words)?;
    match status.code() {
        Some(0) => Ok(stdout),
        Some(1) => Err(Error::already_reported()),
        _ => Err(Error::new(format!("'{}' failed ({status})", command.get_program().display()))),
    }
}

/// What the tool writes to standard output.
pub fn output_of(command: &mut Command, words: &Words) -> Result<Vec<u8>, Error> {
    succeed(command.stdout(Stdio::piped()), words)
}
