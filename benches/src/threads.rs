//! Times SQLite's one large module on one thread and on several, whose objects must be the same.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Args;
use runtime_tests::{Cpu, Ir, Program, in_scratch_folder};

use crate::statistics::in_turns;
use crate::table::Table;
use crate::usage::{measure, milliseconds};
use crate::{Subject, cpu_name};

#[derive(Args)]
pub struct Options {
    /// How many threads to compare with one
    #[arg(long, default_value_t = 2, value_name = "N")]
    threads: usize,

    /// How often to time each compilation
    #[arg(long, default_value_t = 5, value_name = "N")]
    compiles: usize,

    #[command(flatten)]
    subject: Subject,
}

pub fn run(options: &Options) -> Result<()> {
    let sqlite = Program::all()?.into_iter().find(|program| program.name == "sqlite").context("there is no SQLite")?;
    let (minicc, flags) = (options.subject.binary()?, [1, options.threads].map(|count| format!("-j{count}")));
    let mut table = Table::new("Elapsed time, ms", flags.clone().into());
    for ir in [Ir::Optimized, Ir::Naive] {
        let modules = sqlite.modules(Cpu::HOST, ir)?;
        let module = modules.iter().find(|module| module.ends_with("sqlite3.ll")).context("SQLite has no module")?;
        let mut first = None;
        let mut compile = |flag: &String| {
            in_scratch_folder(|folder| {
                let object = folder.join("sqlite3.o");
                let usage = measure(Command::new(&minicc).args(["-O2", flag]).arg(module).arg("-o").arg(&object))?;
                let bytes = fs::read(object)?;
                ensure!(*first.get_or_insert_with(|| bytes.clone()) == bytes, "{flag} gives other bytes");
                Ok(milliseconds(usage.wall_time))
            })
        };
        let rounds = (0..options.compiles).map(|round| in_turns(&flags, round, &mut compile));
        table.add(&format!("{ir} IR"), &rounds.collect::<Result<Vec<_>>>()?);
    }
    print!("{}. All objects of one input were the same bytes.\n\n{table}", cpu_name()?);
    Ok(())
}
