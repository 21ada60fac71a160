//! Turns the options into a driver, and refuses those that name nothing.

use isel::combine::Decisions;
use isel::pipeline::optional_passes;
use isel::{Pairing, Timings};
use targets::RelocationModel;

use super::arguments::{Arguments, Level, Pairs, Relocation};
use crate::driver::Driver;
use crate::triple::{self, Arch};
use crate::{Error, OptLevel, Options};

pub fn driver(arguments: &Arguments) -> Result<Driver, Error> {
    let (arch, cpu) = read_march(arguments.march.as_deref())?;
    let target = target(arch, arguments.mtriple.as_deref())?;
    let level = match arguments.level {
        Level::O0 => OptLevel::O0,
        Level::O1 => OptLevel::O1,
        Level::O2 => OptLevel::O2,
        Level::O3 => OptLevel::O3,
    };
    let cpu = arguments.mcpu.as_deref().or(cpu).map(str::to_owned);
    let mut driver = Options { level, cpu, features: arguments.mattr.join(",") }.driver_for(target)?;
    let compiler = &mut driver.compiler;

    // Code that runs in memory may be far from what it refers to.
    if arguments.relocation_model == Relocation::Static && !arguments.run && arguments.measure.is_none() {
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
    if arguments.explain.is_some() {
        compiler.options.decisions = Decisions::recording();
    }
    if let Some(path) = &arguments.costs {
        let (name, text) = super::files::read(path)?;
        driver.read_costs(name, text)?;
    }
    Ok(driver)
}

pub fn rule_list() -> String {
    let width = optional_passes().map(|(name, _)| name.len()).max().unwrap_or(0);
    optional_passes().map(|(name, summary)| format!("{name:width$}  {summary}\n")).collect()
}

fn rule(name: &str) -> Result<&'static str, Error> {
    let known = optional_passes().map(|(known, _)| known).find(|&known| known == name);
    known.ok_or_else(|| Error::new(format!("there is no rule '{name}'; --list-rules names them all")))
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

fn target(arch: Option<Arch>, triple: Option<&str>) -> Result<Option<String>, Error> {
    if let Some((arch, triple)) = arch.zip(triple).filter(|&(arch, triple)| Arch::of_triple(triple) != Some(arch)) {
        return Err(Error::new(format!("-march asks for {arch}, but -mtriple for '{triple}'")));
    }
    match triple.map(str::to_owned).or(arch.map(|arch| arch.to_string())) {
        Some(name) if !triple::is_supported(&name) => Err(Error::new(format!("the target '{name}' is not supported"))),
        target => Ok(target),
    }
}
