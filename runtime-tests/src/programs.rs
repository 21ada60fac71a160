//! The real programs of `programs/programs.toml`: their IR, and the output that they must give.
//!
//! Sources come from published crates. What clang makes of them is cached under `target/programs`.

use std::collections::BTreeMap;
use std::fs;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use serde::Deserialize;

use crate::cache::cached;
use crate::compiler::cargo;
use crate::{Run, Tool, link};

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

/// A way to turn C into IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FrontEnd {
    pub clang: Tool,
    pub level: &'static str,
}

impl FrontEnd {
    pub const OPTIMIZED: Self = Self { clang: Tool::Clang, level: "-O2" };
    pub const UNOPTIMIZED: Self = Self { clang: Tool::Clang, level: "-O0" };
    pub const OLD: Self = Self { clang: Tool::OldClang, level: "-O2" };

    pub fn name(self) -> String {
        format!("{}{}", self.clang, self.level)
    }
}

impl Program {
    /// Every program, by name.
    pub fn all() -> Result<Vec<Self>> {
        let list: BTreeMap<String, Self> = toml::from_str(&fs::read_to_string(drivers().join("programs.toml"))?)?;
        Ok(list.into_iter().map(|(name, program)| Self { name, ..program }).collect())
    }

    /// The program's IR files, one for each C file.
    pub fn modules(&self, front_end: FrontEnd) -> Result<Vec<PathBuf>> {
        let emit = |folder: &Path| self.compile_sources(front_end, &["-S", "-emit-llvm"], "ll", folder);
        matching(&self.cached(front_end, "ir", emit)?, "*.ll")
    }

    /// What clang's own build of the program prints.
    pub fn expected_output(&self) -> Result<String> {
        let front_end = FrontEnd::UNOPTIMIZED;
        let folder = self.cached(front_end, "output", |folder| {
            self.compile_sources(front_end, &["-c"], "o", folder)?;
            let output = link(matching(folder, "*.o")?, &folder.join("program"))?.succeed()?;
            ensure!(!output.is_empty(), "{} prints nothing to compare", self.name);
            Ok(fs::write(folder.join("stdout"), output)?)
        })?;
        Ok(fs::read_to_string(folder.join("stdout"))?)
    }

    /// The folder that `fill` fills. It runs again only when the program's entry, its driver or clang has changed.
    fn cached(&self, front_end: FrontEnd, kind: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let mut inputs = vec![front_end.clang.command().arg("--version").succeed()?];
        for file in matching(&drivers(), "*.h")?.into_iter().chain([self.driver()]) {
            inputs.push(fs::read_to_string(file)?);
        }
        cached(&format!("programs/{}-{}-{kind}", self.name, front_end.name()), (self, COMMON_FLAGS, inputs), fill)
    }

    fn compile_sources(&self, front_end: FrontEnd, mode: &[&str], extension: &str, folder: &Path) -> Result<()> {
        let root = self.fetch()?.join(&self.root);
        self.source_files(&root)?.par_iter().try_for_each(|(name, source)| {
            let output = folder.join(name).with_extension(extension);
            self.clang(front_end, &root).args(mode).arg(source).arg("-o").arg(output).succeed().map(drop)
        })
    }

    fn clang(&self, front_end: FrontEnd, root: &Path) -> Command {
        let mut clang = front_end.clang.command();
        clang.arg(front_end.level).args(COMMON_FLAGS).args(&self.flags);
        for folder in [drivers(), root.into()].into_iter().chain(self.include.iter().map(|path| root.join(path))) {
            clang.arg("-I").arg(folder);
        }
        clang
    }

    /// The C files, each under a name that no other has.
    fn source_files(&self, root: &Path) -> Result<BTreeMap<String, PathBuf>> {
        let mut files = BTreeMap::from([("main.c".to_owned(), self.driver())]);
        for pattern in &self.sources {
            for file in matching(root, pattern)? {
                files.insert(file.strip_prefix(root)?.to_string_lossy().replace('/', "-"), file);
            }
        }
        Ok(files)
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
