//! Runs the builds of a program, and takes their CPU time or counts their instructions.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Args;
use rayon::prelude::*;
use runtime_tests::{Cpu, Program, Run, Tool, cached};

use super::build::{Build, Contender};
use crate::statistics::in_turns;
use crate::table::Table;
use crate::usage::{measure, milliseconds};

#[derive(Args, Clone, Copy)]
pub struct Running {
    /// How often to time each executable
    #[arg(long, default_value_t = 31, value_name = "N")]
    pub runs: usize,

    /// Count executed instructions with valgrind, instead of timing
    #[arg(long, conflicts_with = "runs")]
    pub count: bool,
}

impl Running {
    /// Times get a last column for a copy of the baseline, which shows how much of a difference is noise.
    pub fn table(self, contenders: &[Contender]) -> Table {
        let names = contenders.iter().map(|contender| contender.name.clone());
        match self.count {
            true => Table::new("Million instructions", names.collect()),
            false => Table::new("Run time, ms", names.chain([format!("copy of {}", contenders[0].name)]).collect()),
        }
    }

    /// Rounds for [`Self::table`]. There are none for an emulated CPU.
    pub fn race(self, program: &Program, builds: &[Build]) -> Result<Vec<Vec<f64>>> {
        if builds.iter().any(|build| build.contender.compiler.cpu() != Cpu::HOST) {
            return Ok(Vec::new());
        }
        let expected = program.expected_output(Cpu::HOST)?;
        let mut executables = builds.iter().map(Build::link).collect::<Result<Vec<_>>>()?;
        if self.count {
            return Ok(vec![executables.par_iter().map(|it| instructions(it, &expected)).collect::<Result<_>>()?]);
        }
        let copy = executables[0].with_extension("copy");
        fs::copy(&executables[0], &copy)?;
        executables.push(copy);
        let time = |executable: &PathBuf| {
            let usage = measure(&mut Command::new(executable))?;
            ensure!(usage.stdout == expected, "{} printed the wrong text:\n{}", executable.display(), usage.stdout);
            Ok(milliseconds(usage.cpu_time))
        };
        (0..self.runs).map(|round| in_turns(&executables, round, time)).collect()
    }
}

/// In millions. The same bytes are counted only once.
fn instructions(executable: &Path, expected: &str) -> Result<f64> {
    let folder = cached("benches/counts/count", fs::read(executable)?, |folder| {
        let mut valgrind = Tool::Valgrind.command();
        valgrind.current_dir(folder).args(["--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=counts"]);
        valgrind.arg(executable).finish()?.expect_status(0)?.expect_stdout(expected).map(drop)
    })?;
    let counts = fs::read_to_string(folder.join("counts"))?;
    let total = counts.lines().find_map(|line| line.strip_prefix("summary:")).context("valgrind gave no count")?;
    Ok(total.trim().parse::<f64>()? / 1e6)
}
