//! One compiler's build of one program, kept under `target/benches` for profiling afterwards.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use object::{Object, ObjectSection, SectionKind};
use runtime_tests::{Tool, link, output_for, target_dir};

use crate::usage::{Usage, measure};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum, strum::Display)]
pub enum Compiler {
    #[value(name = "llc-O2")]
    #[strum(to_string = "llc-O2")]
    LlcO2,
    #[value(name = "minicc-O2")]
    #[strum(to_string = "minicc-O2")]
    MiniccO2,
    #[value(name = "llc-O0")]
    #[strum(to_string = "llc-O0")]
    LlcO0,
    #[value(name = "minicc-O0")]
    #[strum(to_string = "minicc-O0")]
    MiniccO0,
}

impl Compiler {
    fn is_llc(self) -> bool {
        matches!(self, Self::LlcO2 | Self::LlcO0)
    }

    fn command(self, minicc: &Path) -> Command {
        let (mut command, one_thread) =
            if self.is_llc() { (Tool::Llc.command(), None) } else { (Command::new(minicc), Some("-j1")) };
        let level = if matches!(self, Self::LlcO2 | Self::MiniccO2) { "-O2" } else { "-O0" };
        command.args([level, "-filetype=obj", "-relocation-model=pic"]).args(one_thread);
        command
    }
}

pub struct Build<'a> {
    compiler: Compiler,
    /// A rule of minicc's that is turned off.
    disabled: Option<&'a str>,
    minicc: &'a Path,
    pub modules: &'a [PathBuf],
    folder: PathBuf,
}

impl<'a> Build<'a> {
    pub fn new(
        compiler: Compiler,
        disabled: Option<&'a str>,
        minicc: &'a Path,
        modules: &'a [PathBuf],
    ) -> Result<Self> {
        // The name of the IR's folder changes whenever the IR does.
        let key = modules[0].parent().and_then(Path::file_name).context("the IR lies in no folder")?;
        let name = disabled.map_or(compiler.to_string(), |rule| format!("{compiler}-no-{rule}"));
        let folder = target_dir().join("benches").join(key).join(name);
        fs::create_dir_all(&folder)?;
        Ok(Self { compiler, disabled, minicc, modules, folder })
    }

    fn object(&self, module: &Path) -> PathBuf {
        output_for(module, "o", &self.folder)
    }

    pub fn compile(&self, module: &Path) -> Result<Usage> {
        let flag = self.disabled.map(|rule| format!("--disable={rule}"));
        measure(self.compiler.command(self.minicc).args(flag).arg(module).arg("-o").arg(self.object(module)))
    }

    /// Makes every object without timing it. minicc may have changed since the last run; llc is taken not to.
    pub fn bring_up_to_date(&self) -> Result<()> {
        let mut stale = self.modules.iter().filter(|module| !self.compiler.is_llc() || !self.object(module).exists());
        stale.try_for_each(|module| self.compile(module).map(drop))
    }

    pub fn link(&self) -> Result<PathBuf> {
        let executable = self.folder.join("program");
        link(self.modules.iter().map(|module| self.object(module)), &executable)?;
        Ok(executable)
    }

    /// Code and read-only data count together, because compilers differ in where they put jump tables.
    pub fn code_bytes(&self) -> Result<u64> {
        let mut total = 0;
        for module in self.modules {
            let bytes = fs::read(self.object(module))?;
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
