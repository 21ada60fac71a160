//! Has `cc` assemble what the user wrote, and link. It prints its own complaints.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::Path;

use tempfile::TempDir;

use super::{Input, Role, dependencies, flags, front_end, tools};
use crate::Error;
use crate::cli::arguments::{Arguments, Relocation};
use crate::cli::settings::Request;
use crate::triple::Arch;

/// Gives the object's bytes.
pub fn assemble(input: &Input, arch: Arch, arguments: &Arguments) -> Result<Vec<u8>, Error> {
    let folder = tempfile::tempdir().map_err(failure)?;
    let object = folder.path().join("assembled.o");
    let for_clang = arguments.cc.with_role(&[Role::FrontEnd, Role::Code]);

    let mut cc = tools::cc(arch)?;
    cc.arg(front_end::default_position(arguments)).args(front_end::processor_flags(&Request::of(arguments)?));
    cc.args(for_clang.filter(|flag| flags::bears_on_assembly(&flag.name())).flat_map(|flag| &flag.words));
    cc.args(arguments.cc.words_for(&[Role::Assembler, Role::Position, Role::Everywhere]));
    cc.args(["-Wa,--noexecstack", "-c", "-x", &input.language.to_string()]).arg(&input.path).arg("-o").arg(&object);
    dependencies::with_flags(input, arguments, |flags| tools::succeed(cc.args(flags), &arguments.cc))?;
    fs::read(&object).map_err(failure)
}

/// The operands of a link, in their order.
pub struct Link {
    folder: TempDir,
    operands: Vec<OsString>,
}

impl Link {
    pub fn new() -> Result<Self, Error> {
        Ok(Self { folder: tempfile::tempdir().map_err(failure)?, operands: Vec::new() })
    }

    pub fn add(&mut self, operand: impl Into<OsString>) {
        self.operands.push(operand.into());
    }

    /// The object is named after its source, since the linker quotes that name and may record it.
    pub fn add_object(&mut self, source: &Input, bytes: &[u8]) -> Result<(), Error> {
        let folder = self.folder.path().join(self.operands.len().to_string());
        let path = folder.join(source.local_name("o"));
        fs::create_dir(folder).and_then(|()| fs::write(&path, bytes)).map_err(failure)?;
        self.add(path);
        Ok(())
    }

    /// Gives the bytes that are still to be written to `output`, if any: `-Wl,--version` links nothing.
    pub fn finish(self, output: &Path, arch: Arch, arguments: &Arguments) -> Result<Option<Vec<u8>>, Error> {
        let words = &arguments.cc;
        // A library with versions and no soname records its file's name.
        let folder = tempfile::tempdir().map_err(failure)?;
        let linked = folder.path().join(output.file_name().unwrap_or_default());
        // The linker puts its output's whole path into that file.
        let is_named = self.operands.iter().any(|operand| operand.to_string_lossy().contains("--dependency-file"));

        let mut cc = tools::cc(arch)?;
        cc.args((arguments.relocation() == Relocation::Static && !words.has_any(&["-r"])).then_some("-no-pie"));
        cc.args(words.words_for(&[Role::Everywhere])).args(&self.operands);
        if !words.has_any(&["-r", "-nostdlib", "-nodefaultlibs"]) {
            cc.args(["-Wl,--push-state,--as-needed", "-lm", "-Wl,--pop-state"]);
        }
        let status = tools::run(cc.arg("-o").arg(if is_named { output } else { &linked }), words)?.status;
        if !status.success() {
            let name = Path::new(cc.get_program()).file_name().unwrap_or_default().display();
            return Err(Error::new(format!("linking with '{name}' failed ({status})")));
        }
        linked.is_file().then(|| fs::read(&linked).map_err(failure)).transpose()
    }
}

pub(super) fn failure(error: io::Error) -> Error {
    Error::new(format!("cannot use a temporary file: {error}"))
}
