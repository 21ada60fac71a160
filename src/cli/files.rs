//! Reading inputs and writing outputs. A file is replaced whole or not at all.

use std::fs::{self, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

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

pub fn refuse_to_overwrite<'a>(
    inputs: &[PathBuf],
    mut outputs: impl Iterator<Item = &'a PathBuf>,
) -> Result<(), Error> {
    let identity = |path: &PathBuf| fs::canonicalize(path).ok().filter(|real| real.is_file() && !is_standard(path));
    let inputs: Vec<_> = inputs.iter().filter_map(identity).collect();
    match outputs.find(|output| identity(output).is_some_and(|output| inputs.contains(&output))) {
        Some(output) => Err(Error::new(format!("'{}' is both an input and the output", output.display()))),
        None => Ok(()),
    }
}

pub fn write(path: &Path, bytes: &[u8], mode: Mode) -> Result<(), Error> {
    if is_standard(path) {
        return print(bytes);
    }
    // A rename would put a plain file in the place of a device, a pipe or a link.
    let outcome = if fs::symlink_metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        let file = OpenOptions::new().write(true).create(true).truncate(true).mode(mode as u32).open(path);
        file.and_then(|mut file| file.write_all(bytes))
    } else {
        replace(path, bytes, mode)
    };
    outcome.map_err(|error| Error::new(format!("cannot write '{}': {error}", path.display())))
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
