//! One compiler's build of one program, kept under `target/benches` for profiling afterwards.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use object::{Object, ObjectSection, SectionKind};
use runtime_tests::{Ir, Program, Run, Source, Tool, output_for, target_dir};

use super::compilers::Compiler;
use crate::usage::{Usage, measure};

/// A column of a table.
#[derive(Clone)]
pub struct Contender {
    pub name: String,
    pub compiler: Compiler,
    pub minicc: PathBuf,
    /// For minicc.
    pub flags: Vec<String>,
}

impl Contender {
    pub fn new(compiler: Compiler, minicc: &Path) -> Self {
        Self { name: compiler.to_string(), compiler, minicc: minicc.into(), flags: Vec::new() }
    }

    /// With a rule or a pass of minicc's turned off.
    pub fn without(&self, pass: &str) -> Self {
        Self { name: format!("no {pass}"), flags: vec![format!("--disable={pass}")], ..self.clone() }
    }
}

pub struct Build<'a> {
    pub contender: &'a Contender,
    /// Each input with its object. All builds of a program have them in the same order.
    files: Vec<(PathBuf, PathBuf)>,
    flags: Vec<String>,
    folder: PathBuf,
}

impl<'a> Build<'a> {
    pub fn new(contender: &'a Contender, program: &Program) -> Result<Self> {
        let (compiler, mut flags) = (contender.compiler, contender.flags.clone());
        let modules = program.modules(compiler.cpu(), compiler.ir().unwrap_or(Ir::Naive))?;
        // The name of the IR's folder changes whenever the program does.
        let key = modules[0].parent().and_then(Path::file_name).context("the IR lies in no folder")?;
        let folder = target_dir().join("benches").join(key).join(contender.name.replace(' ', "-"));
        fs::create_dir_all(&folder)?;

        let mut files: Vec<_> =
            modules.iter().map(|module| (module.clone(), output_for(module, "o", &folder))).collect();
        if compiler.ir().is_none() {
            let Source { files: sources, flags: needed } = program.source()?;
            files =
                sources.into_iter().map(|(name, source)| (source, output_for(name.as_ref(), "o", &folder))).collect();
            flags.extend(needed);
        }
        Ok(Self { contender, files, flags, folder })
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    /// With `reuses`, a compiler other than minicc is taken not to have changed since it last compiled the file.
    pub fn compile(&self, file: usize, reuses: bool) -> Result<Usage> {
        let ((input, object), Contender { compiler, minicc, .. }) = (&self.files[file], self.contender);
        let record = object.with_extension("json");
        if reuses && !compiler.is_minicc() && record.exists() {
            return Ok(serde_json::from_slice(&fs::read(record)?)?);
        }
        let mut commands = compiler.commands(minicc, &self.flags, input, object);
        let usage = commands.iter_mut().try_fold(Usage::default(), |sum, step| measure(step).map(|it| sum.and(it)))?;
        fs::write(record, serde_json::to_vec(&usage)?)?;
        Ok(usage)
    }

    /// Makes every object, where no time is wanted.
    pub fn bring_up_to_date(&self) -> Result<()> {
        (0..self.file_count()).try_for_each(|file| self.compile(file, true).map(drop))
    }

    pub fn link(&self) -> Result<PathBuf> {
        let (executable, objects) = (self.folder.join("program"), self.files.iter().map(|(_, object)| object));
        match self.contender.compiler {
            // Its code calls into a library of its own.
            Compiler::Tcc => drop(Tool::Tcc.command().args(objects).args(["-lm", "-o"]).arg(&executable).succeed()?),
            compiler => drop(compiler.cpu().link(objects, &executable)?),
        }
        Ok(executable)
    }

    /// Code and read-only data count together, because compilers differ in where they put jump tables.
    pub fn code_bytes(&self) -> Result<u64> {
        let mut total = 0;
        for (_, object) in &self.files {
            let bytes = fs::read(object)?;
            for section in object::File::parse(&*bytes)?.sections() {
                let name = section.name()?;
                let is_read_only = name.starts_with(".data.rel.ro")
                    || matches!(
                        section.kind(),
                        SectionKind::Text | SectionKind::ReadOnlyData | SectionKind::ReadOnlyString
                    );
                if is_read_only && name != ".eh_frame" {
                    total += section.size();
                }
            }
        }
        Ok(total)
    }
}
