//! The CUDA sources in `gpu-kernels`, and their ways to IR and PTX.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::Architecture;
use crate::cache::cached;
use crate::{Run, Tool, emit_ir, matching, output_for};

/// A source file that defines `kernel(in, out, n)`.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// Its path within `gpu-kernels`, without the extension.
    pub name: String,
}

/// A setting of `--pairs`. It prints as the flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Pairs {
    #[strum(to_string = "--pairs=auto")]
    Auto,
    #[strum(to_string = "--pairs=all")]
    All,
    #[strum(to_string = "--pairs=none")]
    None,
}

impl Pairs {
    pub const SETTINGS: [Self; 3] = [Self::Auto, Self::All, Self::None];
}

impl Kernel {
    /// Those that match a glob pattern. `*` gives the benchmarks.
    pub fn matching(pattern: &str) -> Result<Vec<Self>> {
        let name = |path: PathBuf| Ok(path.strip_prefix(root())?.with_extension("").to_string_lossy().into_owned());
        let sources = matching(&root(), &format!("{pattern}.cu"))?;
        sources.into_iter().map(|source| name(source).map(|name| Self { name })).collect()
    }

    pub fn source(&self) -> PathBuf {
        root().join(&self.name).with_extension("cu")
    }

    /// The file of clang's IR, at a level such as `-O2`.
    pub fn module(&self, level: &str, architecture: Architecture) -> Result<PathBuf> {
        let architecture = format!("--cuda-gpu-arch={architecture}");
        // Without a PTX version, clang asks a CUDA toolkit for one.
        let flags = ["-xcuda", "--cuda-device-only", "-nocudainc", "-nocudalib", "--cuda-feature=+ptx78"];
        let flags = [&flags[..], &[&architecture, level]].concat();
        let folder = self.cached(Tool::Clang, &flags, |folder| emit_ir(&self.source(), &flags, folder).map(drop))?;
        Ok(output_for(&self.source(), "ll", &folder))
    }

    /// The folder that `fill` fills. It runs again only when a source, the tool or its flags have changed.
    fn cached(&self, tool: Tool, flags: &[&str], fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let mut inputs = vec![tool.command().arg("--version").succeed()?];
        for file in matching(&root(), "**/*.h")?.into_iter().chain([self.source(), root().join("host.cpp")]) {
            inputs.push(fs::read_to_string(file)?);
        }
        cached(&format!("gpu/{}", self.name), (flags, inputs), fill)
    }
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("gpu-kernels")
}

/// The PTX that `llc -O2` makes of an IR file.
pub fn compile_with_llc(module: &Path, architecture: Architecture) -> Result<String> {
    Tool::Llc.command().args(["-O2", &format!("-mcpu={architecture}"), "-o", "-"]).arg(module).succeed()
}

/// The PTX that a minicc binary makes of an IR file.
pub fn compile_with_minicc(minicc: &Path, module: &Path, flags: &[impl AsRef<str>]) -> Result<String> {
    let flags = flags.iter().map(AsRef::as_ref);
    Command::new(minicc).args(["-march=nvptx64", "-S", "-o", "-"]).args(flags).arg(module).succeed()
}
