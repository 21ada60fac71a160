//! The CUDA sources in `gpu-kernels`, and their ways to IR and PTX.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::{Architecture, Argument, Launch};
use crate::cache::cached;
use crate::{Run, Tool, emit_ir, matching, output_for};

/// A source file that defines `kernel`.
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
        // Without a PTX version, clang asks a CUDA toolkit for one. This version knows nothing later than Hopper.
        let architecture = format!("--cuda-gpu-arch={}", architecture.min(Architecture::HOPPER));
        let flags = ["-xcuda", "--cuda-device-only", "-nocudainc", "-nocudalib", "--cuda-feature=+ptx78"];
        let flags = [&flags[..], &[&architecture, level]].concat();
        let source = self.source();
        let folder = made_from(&source, Tool::Clang, &flags, |folder| emit_ir(&source, &flags, folder).map(drop))?;
        Ok(output_for(&source, "ll", &folder))
    }

    /// The [`checksum`] that a benchmark gives on the CPU, built with g++.
    pub fn host_checksum(&self) -> Result<String> {
        let flags = ["-std=c++20", "-O1", "-fno-strict-aliasing", "-pthread"];
        let host = root().join("host.cpp");
        let compile_host = |folder: &Path| {
            Tool::Gxx
                .command()
                .args(flags)
                .arg("-c")
                .arg(&host)
                .arg("-o")
                .arg(folder.join("host.o"))
                .succeed()
                .map(drop)
        };
        let object = made_from(&host, Tool::Gxx, &flags, compile_host)?.join("host.o");
        // The object's path changes with its source.
        let flags =
            [&flags[..], &[object.to_str().context("the target folder's name is not UTF-8")?, "-xc++"]].concat();
        let folder = made_from(&self.source(), Tool::Gxx, &flags, |folder| {
            let program = folder.join("program");
            Tool::Gxx.command().args(&flags).arg(self.source()).arg("-o").arg(&program).succeed()?;
            Ok(fs::write(folder.join("checksum"), Command::new(program).succeed()?.trim())?)
        })?;
        Ok(fs::read_to_string(folder.join("checksum"))?)
    }
}

/// The folder that `fill` fills. It runs again only when the source, a header, the tool or its flags have changed.
fn made_from(source: &Path, tool: Tool, flags: &[&str], fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let mut inputs = vec![tool.command().arg("--version").succeed()?];
    for file in matching(&root(), "**/*.h")?.into_iter().chain([source.into()]) {
        inputs.push(fs::read_to_string(file)?);
    }
    cached(&format!("gpu/{}", source.file_stem().unwrap_or_default().display()), (flags, inputs), fill)
}

/// What `host.cpp` does: `kernel(in, out, n)` on 2 blocks of 64 threads. The buffers are `scale` times as long.
pub fn benchmark_launch(scale: u32) -> Launch {
    let (words, mut state) = (4000 * scale, 1_u64);
    let word = |index| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (if index < words / 4 * 3 { (state >> 32) as u32 } else { (state as i64 >> 63) as u32 }).to_le_bytes()
    };
    let input: Vec<u8> = (0..words).flat_map(word).collect();
    let output = vec![0; input.len()];
    let arguments =
        vec![Argument::Buffer(input), Argument::Buffer(output), Argument::Value(words.to_le_bytes().into())];
    Launch { kernel: "kernel".into(), blocks: [2, 1, 1], threads: [64, 1, 1], shared_bytes: 0, arguments }
}

/// FNV-1a, as `host.cpp` prints it.
pub fn checksum(bytes: &[u8]) -> String {
    let hash = bytes.iter().fold(2166136261_u32, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(16777619));
    format!("{hash:08x}")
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
