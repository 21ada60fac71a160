//! The ways from IR files to a running program.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow};
use ir::{Module, Sources};

use crate::{Cpu, Run, Tool, minicc};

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
    /// Only the linked routes can serve another CPU than the host.
    pub fn prepare(self, cpu: Cpu, modules: &[PathBuf], flags: &[&str], folder: &Path) -> Result<Command> {
        let mode = match self {
            Self::Interpreter => "--interpret",
            Self::Jit => "--run",
            Self::Linked(via) => {
                let objects = modules.iter().map(|module| via.compile(cpu, module, flags, folder));
                return cpu.link(objects.collect::<Result<Vec<_>>>()?, &folder.join("program"));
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
    pub fn compile(self, cpu: Cpu, module: &Path, flags: &[&str], folder: &Path) -> Result<PathBuf> {
        let object = output_for(module, "o", folder);
        let mut command = Command::new(minicc());
        command.arg(cpu.march()).args(flags).arg(module);
        match self {
            Self::Object => command.args(["-c", "-o"]).arg(&object).succeed()?,
            Self::Assembly => {
                let assembly = object.with_extension("s");
                command.args(["-S", "-o"]).arg(&assembly).succeed()?;
                cpu.assembler().command().arg("--fatal-warnings").arg(assembly).arg("-o").arg(&object).succeed()?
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

pub fn parse_file(path: &Path) -> Result<Module> {
    let mut sources = Sources::new();
    let parsed = sources.add(path.to_string_lossy(), fs::read(path)?).and_then(|file| ir::text::parse(&sources, file));
    parsed.map_err(|error| anyhow!(sources.render(&error)))
}

/// Fails unless LLVM takes what `--emit=ir` makes of `module` for valid.
pub fn passes_llvm_verifier(module: &Path, folder: &Path) -> Result<()> {
    let optimized = output_for(module, "optimized.ll", folder);
    Command::new(minicc()).arg("--emit=ir").arg(module).arg("-o").arg(&optimized).succeed()?;
    Tool::Opt.command().args(["-passes=verify", "-disable-output"]).arg(optimized).succeed().map(drop)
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
