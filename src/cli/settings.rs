//! Turns the options into a driver, and refuses those that name nothing.

use std::env;

use isel::combine::Decisions;
use isel::pipeline::optional_passes;
use isel::{Pairing, Timings};
use targets::RelocationModel;

use super::arguments::{Arguments, Form, Level, Pairs, Relocation};
use crate::driver::Driver;
use crate::triple::{self, Arch};
use crate::{Error, OptLevel, Options};

pub fn driver(arguments: &Arguments) -> Result<Driver, Error> {
    let Request { target, cpu, .. } = Request::of(arguments)?;
    let level = match arguments.level {
        Level::O0 => OptLevel::O0,
        Level::O1 => OptLevel::O1,
        Level::O2 => OptLevel::O2,
        Level::O3 | Level::Fast => OptLevel::O3,
    };
    let cpu = cpu.map(str::to_owned);
    let mut driver =
        Options { level, cpu, features: arguments.mattr.join(","), ..Options::default() }.driver_for(target)?;
    let compiler = &mut driver.compiler;

    // Code that runs in memory may be far from what it refers to.
    if arguments.relocation() == Relocation::Static && !arguments.run && arguments.measure.is_none() {
        compiler.relocation = RelocationModel::Static;
    }
    compiler.options.disabled = arguments.disable.iter().map(|name| rule(name)).collect::<Result<_, _>>()?;
    compiler.options.pairing = match arguments.pairs {
        Pairs::All => Pairing::All,
        Pairs::Auto => Pairing::Auto,
        Pairs::None => Pairing::None,
    };
    if arguments.time_passes {
        compiler.options.timings = Timings::recording();
    }
    if arguments.explain.is_some() || arguments.emit == Some(Form::Html) {
        compiler.options.decisions = Decisions::recording();
    }
    if let Some(path) = &arguments.costs {
        let (name, text) = super::files::read(path)?;
        driver.read_costs(name, text)?;
    }
    Ok(driver)
}

/// Zero stands for one on each core. A parallel make has given those to other compilers.
pub fn threads(arguments: &Arguments) -> usize {
    /// Idle threads look for work in each other's queues, so many thousands would never get to any.
    const MAX: usize = 256;
    let is_under_parallel_make =
        env::var("MAKEFLAGS").is_ok_and(|flags| flags.split(' ').any(|it| it.starts_with("-j")));
    arguments.threads.map_or(is_under_parallel_make.into(), |count| count.get().min(MAX))
}

pub fn rule_list() -> String {
    let width = optional_passes().map(|(name, _)| name.len()).max().unwrap_or(0);
    optional_passes().map(|(name, summary)| format!("{name:width$}  {summary}\n")).collect()
}

fn rule(name: &str) -> Result<&'static str, Error> {
    let known = optional_passes().map(|(known, _)| known).find(|&known| known == name);
    known.ok_or_else(|| Error::new(format!("there is no rule '{name}'; --list-rules names them all")))
}

/// What `-march`, `-mtriple` and `-mcpu` ask for.
pub struct Request<'a> {
    /// A triple, or a processor family.
    target: Option<String>,
    pub cpu: Option<&'a str>,
    /// Of the Arm architecture, as in `armv8.2-a+crc`. Only clang reads it.
    pub revision: Option<&'a str>,
    /// What follows an Arm CPU's name, as in `cortex-a53+crc`. Only clang reads this too.
    pub extensions: &'a str,
}

impl<'a> Request<'a> {
    pub fn of(arguments: &'a Arguments) -> Result<Self, Error> {
        let march = arguments.march.as_deref();
        let revision = march.filter(|name| name.starts_with("armv8") || name.starts_with("armv9"));
        let (arch, cpu) = if revision.is_some() { (Some(Arch::AArch64), None) } else { read_march(march)? };
        let (mcpu, extensions) = arguments.mcpu.as_deref().map(split_extensions).unzip();
        if let Some((cpu, mcpu)) = cpu.zip(mcpu).filter(|(cpu, mcpu)| cpu != mcpu) {
            return Err(Error::new(format!("-march asks for the CPU '{cpu}', but -mcpu for '{mcpu}'")));
        }
        let target = target(arch, arguments.mtriple.as_deref())?;
        Ok(Self { target, cpu: mcpu.or(cpu), revision, extensions: extensions.unwrap_or_default() })
    }

    /// For input that names no target.
    pub fn arch(&self) -> Arch {
        let named = self.target.as_deref().and_then(Arch::of_triple).or(self.cpu.and_then(Arch::of_cpu));
        named.or(Arch::host()).unwrap_or(Arch::X86_64)
    }

    pub fn triple(&self) -> String {
        match (&self.target, self.arch()) {
            (Some(triple), _) if triple.contains('-') => triple.clone(),
            (_, Arch::Nvptx64) => "nvptx64-nvidia-cuda".to_owned(),
            (_, arch) => format!("{arch}-linux-gnu"),
        }
    }
}

/// `-march` names a processor family, or a CPU and with it the family.
fn read_march(march: Option<&str>) -> Result<(Option<Arch>, Option<&str>), Error> {
    let Some(name) = march else { return Ok((None, None)) };
    match name.parse() {
        Ok(arch) => Ok((Some(arch), None)),
        Err(_) if let Some(arch) = Arch::of_cpu(name) => Ok((Some(arch), Some(name))),
        Err(_) => Err(Error::new(format!("unknown target or CPU '{name}'; try x86_64, x86-64-v3 or native"))),
    }
}

fn split_extensions(mcpu: &str) -> (&str, &str) {
    let parts = mcpu.find('+').map(|end| mcpu.split_at(end));
    parts.filter(|&(cpu, _)| cpu == "generic" || Arch::of_cpu(cpu) == Some(Arch::AArch64)).unwrap_or((mcpu, ""))
}

fn target(arch: Option<Arch>, triple: Option<&str>) -> Result<Option<String>, Error> {
    if let Some((arch, triple)) = arch.zip(triple).filter(|&(arch, triple)| Arch::of_triple(triple) != Some(arch)) {
        return Err(Error::new(format!("-march asks for {arch}, but -mtriple for '{triple}'")));
    }
    match triple.map(str::to_owned).or(arch.map(|arch| arch.to_string())) {
        Some(name) if !triple::is_supported(&name) => Err(Error::new(format!("the target '{name}' is not supported"))),
        target => Ok(target),
    }
}
