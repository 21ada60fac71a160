//! The ways from IR files to a running program.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::{Run, Tool, minicc};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Route {
    Interpreter,
    Jit,
    #[strum(to_string = "{0}")]
    Linked(Via),
}

/// How minicc's code gets into an object file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Via {
    Object,
    /// Through the system's assembler.
    Assembly,
}

impl Route {
    /// The command that runs the program made of `modules`. Whatever has to be built first goes into `folder`.
    pub fn prepare(self, modules: &[PathBuf], flags: &[&str], folder: &Path) -> Result<Command> {
        let mode = match self {
            Self::Interpreter => "--interpret",
            Self::Jit => "--run",
            Self::Linked(via) => {
                let objects = modules.iter().map(|module| via.compile(module, flags, folder));
                return link(objects.collect::<Result<Vec<_>>>()?, &folder.join("program"));
            }
        };
        let mut command = Command::new(minicc());
        command.arg(mode).args(flags).args(modules);
        Ok(command)
    }
}

impl Via {
    pub const ALL: [Self; 2] = [Self::Object, Self::Assembly];

    /// Compiles `module` with minicc to an object file in `folder`.
    pub fn compile(self, module: &Path, flags: &[&str], folder: &Path) -> Result<PathBuf> {
        let object = output_for(module, "o", folder);
        let mut command = Command::new(minicc());
        command.args(flags).arg(module);
        match self {
            Self::Object => command.args(["-c", "-o"]).arg(&object).succeed()?,
            Self::Assembly => {
                let assembly = object.with_extension("s");
                command.args(["-S", "-o"]).arg(&assembly).succeed()?;
                Tool::As.command().arg("--fatal-warnings").arg(assembly).arg("-o").arg(&object).succeed()?
            }
        };
        Ok(object)
    }
}

/// Translates a C file to an IR file in `folder` with clang.
pub fn emit_ir(source: &Path, flags: &[&str], folder: &Path) -> Result<PathBuf> {
    let module = output_for(source, "ll", folder);
    Tool::Clang.command().args(flags).args(["-S", "-emit-llvm"]).arg(source).arg("-o").arg(&module).succeed()?;
    Ok(module)
}

/// Compiles a C file to an object in `folder`. It optimizes, since only then does gcc leave garbage in spare bits.
pub fn compile_with_gcc(source: &Path, folder: &Path) -> Result<PathBuf> {
    let object = output_for(source, "gcc.o", folder);
    Tool::Gcc.command().args(["-O1", "-w", "-Wno-psabi", "-c"]).arg(source).arg("-o").arg(&object).succeed()?;
    Ok(object)
}

/// Links objects, given with any flags for the linker, and returns the command that runs the result.
pub fn link(inputs: impl IntoIterator<Item = impl AsRef<OsStr>>, output: &Path) -> Result<Command> {
    // The linker only warns of text relocations, an executable stack or a broken `.eh_frame`.
    Tool::Cc.command().args(inputs).args(["-lm", "-Wl,--fatal-warnings", "-o"]).arg(output).succeed()?;
    Ok(Command::new(output))
}

/// The file in `folder` that is named after `input`.
pub fn output_for(input: &Path, extension: &str, folder: &Path) -> PathBuf {
    folder.join(input.file_name().expect("an input is a file")).with_extension(extension)
}

/// Gives `work` an empty folder, which is kept only if it fails.
pub fn in_scratch_folder<T>(work: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    let folder = tempfile::Builder::new().prefix("minicc-").tempdir()?;
    work(folder.path()).with_context(|| format!("(files kept in {})", folder.keep().display()))
}
