//! Has `cc` link an executable.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::arguments::{Arguments, Relocation};
use crate::Error;

/// Gives the executable's bytes. `cc` prints its own complaints.
pub fn link(object: Option<&[u8]>, others: &[&Path], arguments: &Arguments) -> Result<Vec<u8>, Error> {
    let failure = |error| Error::new(format!("cannot link with 'cc': {error}"));
    let directory = tempfile::tempdir().map_err(failure)?;
    let (object_path, executable) = (directory.path().join("minicc.o"), directory.path().join("a.out"));

    let mut cc = Command::new("cc");
    if let Some(object) = object {
        fs::write(&object_path, object).map_err(failure)?;
        cc.arg(&object_path);
    }
    cc.args(others);
    for (flag, values) in [("-L", &arguments.library_paths), ("-l", &arguments.libraries)] {
        cc.args(values.iter().flat_map(|value| [flag.as_ref(), value.as_os_str()]));
    }
    cc.args((arguments.relocation_model == Relocation::Static).then_some("-no-pie"));
    cc.args(["-lm", "-o"]).arg(&executable);

    let status = cc.status().map_err(failure)?;
    if !status.success() {
        return Err(Error::new(format!("linking with 'cc' failed ({status})")));
    }
    fs::read(&executable).map_err(failure)
}
