//! Builds the kernels of `benches/kernels`, and times them with the harness there.
//!
//! What is built stays under `target/benches/kernels`, for reading and profiling.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Args;
use runtime_tests::{Cpu, Run, Tool, matching, target_dir, workspace_root};

use crate::statistics::in_turns;

/// A C file that defines `kernel`, and clang's IR of it.
pub struct Kernel {
    pub name: String,
    pub ir: PathBuf,
}

impl Kernel {
    /// Those in a folder of `benches/kernels` that `is_wanted` takes, by name. `flags` are for clang.
    pub fn all(folder: &str, flags: &[&str], is_wanted: impl Fn(&str) -> bool) -> Result<Vec<Self>> {
        let is_kernel = |path: &&PathBuf| name_of(path).is_ok_and(|name| name != "harness" && is_wanted(name));
        matching(&sources().join(folder), "*.c")?.iter().filter(is_kernel).map(|path| Self::new(path, flags)).collect()
    }

    /// Those of these names, or all if there is none.
    pub fn named(folder: &str, flags: &[&str], names: &[String]) -> Result<Vec<Self>> {
        let kernels = Self::all(folder, flags, |name| names.is_empty() || names.iter().any(|own| own == name))?;
        for name in names {
            ensure!(kernels.iter().any(|kernel| kernel.name == *name), "there is no kernel called {name}");
        }
        Ok(kernels)
    }

    /// `source` may be relative to `benches/kernels`. `flags` are for clang.
    pub fn new(source: &Path, flags: &[&str]) -> Result<Self> {
        let name = name_of(source)?;
        let ir = output(&format!("{name}.ll"))?;
        let mut clang = Tool::Clang.command();
        clang.args(["-O2", "-fno-vectorize", "-fno-slp-vectorize", "-S", "-emit-llvm"]).args(flags);
        clang.arg("-I").arg(sources()).arg(sources().join(source)).arg("-o").arg(&ir).succeed()?;
        Ok(Self { name: name.to_owned(), ir })
    }
}

/// What the harness feeds a kernel.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Data {
    /// Fresh in each trial.
    Random,
    /// A short pattern, over and over.
    Regular,
}

#[derive(Args, Clone, Copy)]
pub struct Effort {
    /// How often the contenders take turns
    #[arg(long, default_value_t = 31, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pairs: u16,

    /// How many calls each turn times, from 16 to 4000
    #[arg(long, default_value_t = 400, value_name = "N")]
    trials: u16,
}

pub struct Harness {
    object: PathBuf,
    effort: Effort,
}

impl Harness {
    pub fn new(effort: Effort) -> Result<Self> {
        let object = output("harness.o")?;
        Tool::Gcc.command().args(["-O2", "-c"]).arg(sources().join("harness.c")).arg("-o").arg(&object).succeed()?;
        Ok(Self { object, effort })
    }

    /// An executable from what `compiler`, which takes llc's options, makes of the kernel.
    pub fn build(&self, kernel: &Kernel, variant: &str, compiler: &mut Command) -> Result<PathBuf> {
        let executable = output(&format!("{}.{variant}", kernel.name))?;
        let object = executable.with_added_extension("o");
        compiler
            .args(["-O2", "-filetype=obj", "-relocation-model=pic"])
            .arg(&kernel.ir)
            .arg("-o")
            .arg(&object)
            .succeed()?;
        Cpu::HOST.link([self.object.clone(), object], &executable)?;
        Ok(executable)
    }

    /// Rounds of cycles for each KiB of input, with a last column for a copy of the first executable, which shows
    /// the noise. All must give the same checksum.
    pub fn race(&self, executables: &[PathBuf], data: Data) -> Result<Vec<Vec<f64>>> {
        let copy = executables[0].with_added_extension("copy");
        fs::copy(&executables[0], &copy)?;
        let contenders = [executables, &[copy]].concat();

        let mut expected = None;
        let mut time = |executable: &PathBuf| {
            let line = Command::new(executable).args([self.effort.trials.to_string(), data.to_string()]).succeed()?;
            let (checksum, cycles) = line.trim().split_once(' ').context("the harness printed no cycles")?;
            let expected = expected.get_or_insert_with(|| checksum.to_owned());
            ensure!(checksum == expected, "{} gives the checksum {checksum}, not {expected}", executable.display());
            Ok(cycles.parse::<f64>()? * 1024.0)
        };
        (0..self.effort.pairs.into()).map(|round| in_turns(&contenders, round, &mut time)).collect()
    }
}

fn name_of(source: &Path) -> Result<&str> {
    source.file_stem().and_then(|stem| stem.to_str()).context("a kernel has no name")
}

fn sources() -> PathBuf {
    workspace_root().join("benches/kernels")
}

/// Where a file of this name goes.
pub fn output(name: &str) -> Result<PathBuf> {
    let folder = target_dir().join("benches/kernels");
    fs::create_dir_all(&folder)?;
    Ok(folder.join(name))
}
