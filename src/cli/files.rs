//! Reading inputs and writing outputs. A file is replaced whole or not at all.

use std::collections::HashSet;
use std::fs::{self, Metadata, OpenOptions};
use std::io::{self, Read, Write};
use std::iter::successors;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use signal_hook::consts::SIGXFSZ;

use super::arguments::Arguments;
use crate::Error;

/// Who may use a new file, before the umask.
#[derive(Clone, Copy)]
pub enum Mode {
    Data = 0o666,
    Executable = 0o777,
}

/// Whether the path stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What errors call an input.
pub fn name(path: &Path) -> String {
    if is_standard(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// The input's [`name`], and its contents.
pub fn read(path: &Path) -> Result<(String, Vec<u8>), Error> {
    let (name, mut bytes) = (name(path), Vec::new());
    let outcome = if is_standard(path) {
        io::stdin().read_to_end(&mut bytes)
    } else {
        fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes))
    };
    outcome.map_err(|error| Error::new(format!("cannot read '{name}': {error}")))?;
    Ok((name, bytes))
}

/// Knows a file under any of its names, and as standard input.
pub fn refuse_to_overwrite(arguments: &Arguments, outputs: impl IntoIterator<Item = PathBuf>) -> Result<(), Error> {
    let identity = |path: &Path| fs::metadata(path).ok().filter(Metadata::is_file).map(|file| (file.dev(), file.ino()));
    let stdin = Path::new("/dev/stdin");
    let sources = arguments.inputs.iter().map(|path| if is_standard(path) { stdin } else { path });
    let in_flags = arguments.cc.values_of(&["-include", "-imacros", "-T"]).map(Path::new);
    let paths =
        sources.chain(arguments.inputs.is_empty().then_some(stdin)).chain(in_flags).chain(arguments.costs.as_deref());
    let inputs: HashSet<_> = paths.filter_map(identity).collect();
    let is_input = |output: &PathBuf| !is_standard(output) && identity(output).is_some_and(|it| inputs.contains(&it));
    match outputs.into_iter().find(is_input) {
        Some(output) => Err(Error::new(format!("'{}' is both an input and the output", output.display()))),
        None => Ok(()),
    }
}

/// Past the limit on a file's size, a write then fails instead of ending the process, which could not clean up.
pub fn survive_size_limit() -> Result<(), Error> {
    signal_hook::flag::register(SIGXFSZ, Arc::default()).map(drop).map_err(Error::new)
}

pub fn write(path: &Path, bytes: &[u8], mode: Mode) -> Result<(), Error> {
    if is_standard(path) {
        return print(bytes);
    }
    let outcome = match replaceable(path) {
        Some(file) => replace(&file, bytes, mode),
        None => fs::write(path, bytes),
    };
    outcome.map_err(|error| Error::new(format!("cannot write '{}': {error}", path.display())))
}

/// Where the path's links lead. `None` for a device, a pipe or an open descriptor, which a rename would not reach.
fn replaceable(path: &Path) -> Option<PathBuf> {
    const MAX_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let mut chain: Vec<_> = successors(Some(path.to_owned()), follow).take(MAX_LINKS).collect();
    let is_descriptor = chain.iter().any(|link| link.starts_with("/proc") || link.starts_with("/dev/fd"));
    chain.pop().filter(|end| !is_descriptor && fs::symlink_metadata(end).ok().is_none_or(|file| file.is_file()))
}

fn replace(path: &Path, bytes: &[u8], mode: Mode) -> io::Result<()> {
    let directory = path.parent().unwrap_or(path);
    let create = |path: &Path| OpenOptions::new().write(true).create_new(true).mode(mode as u32).open(path);
    let mut file = tempfile::Builder::new().make_in(directory, create)?;
    file.as_file_mut().write_all(bytes)?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

/// A reader that has seen enough, such as `head`, is no error.
pub fn print(bytes: &[u8]) -> Result<(), Error> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}
