//! The real programs of `programs/programs.toml`: their IR, and the output that they must give.
//!
//! Sources come from published crates. What clang makes of them is cached under `target/programs`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::Deserialize;

use crate::cache::cached;
use crate::compiler::cargo;
use crate::{Cpu, Run, Tool};

/// A C library with a driver, `programs/NAME.c`, that does real work with it and prints checksums.
#[derive(Clone, Debug, Deserialize, Hash)]
#[serde(deny_unknown_fields)]
pub struct Program {
    #[serde(skip)]
    pub name: String,
    #[serde(rename = "crate")]
    package: String,
    version: String,
    root: PathBuf,
    sources: Vec<String>,
    #[serde(default)]
    include: Vec<PathBuf>,
    #[serde(default)]
    flags: Vec<String>,
}

/// A kind of IR that clang makes of C.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Ir {
    Optimized,
    /// Optimized, without the vectorizers.
    Scalar,
    /// What the front end gives the optimizer at `-O2`, and minicc when it compiles C.
    Naive,
    /// That of `-O0`, whose functions are all `optnone`.
    Unoptimized,
    /// Optimized by the oldest clang whose IR minicc reads.
    Old,
}

impl Ir {
    pub fn clang(self) -> Tool {
        if self == Self::Old { Tool::OldClang } else { Tool::Clang }
    }

    pub fn flags(self) -> &'static [&'static str] {
        match self {
            Self::Optimized | Self::Old => &["-O2"],
            Self::Scalar => &["-O2", "-fno-vectorize", "-fno-slp-vectorize"],
            Self::Naive => &["-O2", "-Xclang", "-disable-llvm-passes"],
            Self::Unoptimized => &["-O0"],
        }
    }
}

/// A program's C, ready for any compiler.
pub struct Source {
    /// The files, each under a name that no other has.
    pub files: BTreeMap<String, PathBuf>,
    pub flags: Vec<String>,
}

impl Program {
    /// Every program, by name.
    pub fn all() -> Result<Vec<Self>> {
        let list: BTreeMap<String, Self> = toml::from_str(&fs::read_to_string(drivers().join("programs.toml"))?)?;
        Ok(list.into_iter().map(|(name, program)| Self { name, ..program }).collect())
    }

    /// The program's IR files, one for each C file.
    pub fn modules(&self, cpu: Cpu, ir: Ir) -> Result<Vec<PathBuf>> {
        let emit = |folder: &Path| self.compile_sources(cpu, ir, &["-S", "-emit-llvm"], "ll", folder);
        matching(&self.cached(cpu, ir, "ir", emit)?, "*.ll")
    }

    /// What clang's own build of the program prints.
    pub fn expected_output(&self, cpu: Cpu) -> Result<String> {
        let folder = self.cached(cpu, Ir::Unoptimized, "output", |folder| {
            self.compile_sources(cpu, Ir::Unoptimized, &["-c"], "o", folder)?;
            let output = cpu.link(matching(folder, "*.o")?, &folder.join("program"))?.succeed()?;
            ensure!(!output.is_empty(), "{} prints nothing to compare", self.name);
            Ok(fs::write(folder.join("stdout"), output)?)
        })?;
        Ok(fs::read_to_string(folder.join("stdout"))?)
    }

    pub fn source(&self) -> Result<Source> {
        let root = self.fetch()?.join(&self.root);
        let mut files = BTreeMap::from([("main.c".to_owned(), self.driver())]);
        for pattern in &self.sources {
            for file in matching(&root, pattern)? {
                files.insert(file.strip_prefix(&root)?.to_string_lossy().replace('/', "-"), file);
            }
        }
        let includes = [drivers(), root.clone()].into_iter().chain(self.include.iter().map(|path| root.join(path)));
        let includes = includes.map(|folder| format!("-I{}", folder.display()));
        let flags = COMMON_FLAGS.map(String::from).into_iter().chain(self.flags.clone()).chain(includes).collect();
        Ok(Source { files, flags })
    }

    /// The folder that `fill` fills. It runs again only when the program's entry, its driver or clang has changed.
    fn cached(&self, cpu: Cpu, ir: Ir, kind: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let mut inputs = vec![ir.clang().command().arg("--version").succeed()?];
        for file in matching(&drivers(), "*.h")?.into_iter().chain([self.driver()]) {
            inputs.push(fs::read_to_string(file)?);
        }
        cached(&format!("programs/{}-{cpu}-{ir}-{kind}", self.name), (self, COMMON_FLAGS, ir.flags(), inputs), fill)
    }

    fn compile_sources(&self, cpu: Cpu, ir: Ir, mode: &[&str], extension: &str, folder: &Path) -> Result<()> {
        let Source { files, flags } = self.source()?;
        files.par_iter().try_for_each(|(name, source)| {
            let mut clang = ir.clang().command();
            clang.arg(cpu.clang_target()).args(ir.flags()).args(&flags).args(mode).arg(source);
            clang.arg("-o").arg(folder.join(name).with_extension(extension)).succeed().map(drop)
        })
    }

    fn driver(&self) -> PathBuf {
        drivers().join(&self.name).with_extension("c")
    }

    /// The folder that cargo unpacks the crate into. Nothing of the crate is built or run.
    fn fetch(&self) -> Result<PathBuf> {
        #[derive(Deserialize)]
        struct Metadata {
            packages: Vec<Package>,
        }
        #[derive(Deserialize)]
        struct Package {
            name: String,
            manifest_path: PathBuf,
        }

        let Self { package, version, .. } = self;
        let folder = tempfile::tempdir()?;
        let manifest = folder.path().join("Cargo.toml");
        let text = format!(
            "workspace = {{}}\n\
             package = {{ name = 'fetch', edition = '2024' }}\n\
             lib.path = 'lib.rs'\n\
             dependencies.{package} = {{ version = '={version}', default-features = false }}\n"
        );
        fs::write(&manifest, text)?;

        let listing = cargo().args(["metadata", "--format-version=1", "--manifest-path"]).arg(manifest).succeed()?;
        let Metadata { packages } = serde_json::from_str(&listing)?;
        let found = packages.into_iter().find(|found| found.name == *package).context("cargo lists no such crate")?;
        Ok(found.manifest_path.with_file_name(""))
    }
}

const COMMON_FLAGS: [&str; 2] = ["-w", "-fPIE"];

fn drivers() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("programs")
}

/// The files under `folder` that match a glob pattern, sorted. There must be at least one.
pub fn matching(folder: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    let pattern = format!("{}/{pattern}", glob::Pattern::escape(&folder.to_string_lossy()));
    let files: Vec<_> = glob::glob(&pattern)?.collect::<Result<_, _>>()?;
    ensure!(!files.is_empty(), "no file matches {pattern}");
    Ok(files)
}
