//! Compiles clang's `-O2` IR of each real program with minicc and with llc, and runs the results.
//!
//! Contenders always take turns, so that a change in the machine's speed falls on all of them alike.

mod build;
mod plot;
mod without_rules;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use runtime_tests::{FrontEnd, Program, workspace_root};

use self::build::{Build, Compiler};
use crate::statistics::in_turns;
use crate::table::Table;
use crate::usage::measure;
use crate::{Subject, cpu_name};

#[derive(Args)]
pub struct Options {
    /// Measure only these programs
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    programs: Vec<String>,

    /// The compilers to compare; the first is the baseline
    #[arg(long, value_delimiter = ',', value_name = "NAMES", default_values_t = Compiler::value_variants().to_vec())]
    compilers: Vec<Compiler>,

    /// How often to time each compilation; with 0, llc's objects from an earlier run are reused
    #[arg(long, default_value_t = 3, value_name = "N")]
    compiles: usize,

    /// How often to time each executable
    #[arg(long, default_value_t = 31, value_name = "N")]
    runs: usize,

    /// Instead, count each rule's firings and time the programs without it
    #[arg(long, conflicts_with_all = ["compilers", "compiles", "plot"])]
    without_rules: bool,

    #[command(flatten)]
    subject: Subject,

    /// Where to draw the plot [default: docs/benchmark.svg, if everything is measured]
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
}

struct Results {
    compile_time: Table,
    memory: Table,
    run_time: Table,
    size: Table,
}

pub fn run(options: &Options) -> Result<()> {
    let programs = options.chosen_programs()?;
    let minicc = options.subject.binary()?;
    if options.without_rules {
        return without_rules::run(&programs, &minicc, options.runs);
    }
    let mut results = Results::new(&options.compilers);
    for program in &programs {
        eprintln!("measuring {}", program.name);
        let modules = program.modules(FrontEnd::OPTIMIZED)?;
        let builds = options.compilers.iter().map(|&compiler| Build::new(compiler, None, &minicc, &modules));
        results.add(program, &builds.collect::<Result<Vec<_>>>()?, options)?;
    }

    let cpu = cpu_name()?;
    println!("{cpu}. CPU time on one thread, with the ratio to {} in brackets.", options.compilers[0]);
    let Results { compile_time, memory, run_time, size } = &results;
    for table in [compile_time, memory, run_time, size].into_iter().filter(|table| !table.is_empty()) {
        print!("\n{table}");
    }

    options.plot_path().map_or(Ok(()), |path| plot::draw(&results, &options.compilers, &cpu, &path))
}

impl Options {
    /// A partial run must not replace the published plot.
    fn plot_path(&self) -> Option<PathBuf> {
        let is_complete = self.programs.is_empty()
            && self.compilers == Compiler::value_variants()
            && self.compiles > 0
            && self.runs > 0;
        self.plot.clone().or_else(|| is_complete.then(|| workspace_root().join("docs/benchmark.svg")))
    }

    fn chosen_programs(&self) -> Result<Vec<Program>> {
        let mut programs = Program::all()?;
        for name in &self.programs {
            ensure!(programs.iter().any(|program| program.name == *name), "there is no program called {name}");
        }
        programs.retain(|program| self.programs.is_empty() || self.programs.contains(&program.name));
        Ok(programs)
    }
}

impl Results {
    fn new(compilers: &[Compiler]) -> Self {
        let names = || compilers.iter().map(Compiler::to_string);
        let table = |title| Table::new(title, names().collect());
        Self {
            compile_time: table("Compile time, ms"),
            memory: table("Peak memory, MiB"),
            run_time: Table::new("Run time, ms", names().chain([format!("copy of {}", compilers[0])]).collect()),
            size: table("Code size, KiB"),
        }
    }

    fn add(&mut self, program: &Program, builds: &[Build], options: &Options) -> Result<()> {
        if options.compiles == 0 {
            builds.iter().try_for_each(Build::bring_up_to_date)?;
        }
        let rounds = (0..options.compiles).map(|_| compile_in_turns(builds));
        let (times, peaks): (Vec<_>, Vec<_>) = rounds.collect::<Result<_>>()?;
        self.compile_time.add(&program.name, &times);
        self.memory.add(&program.name, &peaks);

        let sizes = builds.iter().map(|build| Ok(build.code_bytes()? as f64 / 1024.0));
        self.size.add(&program.name, &[sizes.collect::<Result<_>>()?]);

        self.run_time.add(&program.name, &race(program, builds, options.runs)?);
        Ok(())
    }
}

/// Rounds of run times, with a last column for a copy of the first executable.
fn race(program: &Program, builds: &[Build], runs: usize) -> Result<Vec<Vec<f64>>> {
    // The baseline against a copy of itself shows how much of a difference is noise.
    let mut executables = builds.iter().map(Build::link).collect::<Result<Vec<_>>>()?;
    let copy = executables[0].with_extension("copy");
    fs::copy(&executables[0], &copy)?;
    executables.push(copy);

    let expected = program.expected_output()?;
    (0..runs).map(|round| run_in_turns(&executables, round, &expected)).collect()
}

/// For each build, the milliseconds that all modules take, and the MiB that the hungriest needs.
fn compile_in_turns(builds: &[Build]) -> Result<(Vec<f64>, Vec<f64>)> {
    let (mut times, mut peaks) = (vec![0.0; builds.len()], vec![0.0_f64; builds.len()]);
    for module in builds[0].modules {
        for (index, build) in builds.iter().enumerate() {
            let usage = build.compile(module)?;
            times[index] += usage.cpu_time.as_secs_f64() * 1e3;
            peaks[index] = peaks[index].max(usage.peak_bytes as f64 / f64::from(1 << 20));
        }
    }
    Ok((times, peaks))
}

/// The milliseconds that each executable takes.
fn run_in_turns(executables: &[PathBuf], round: usize, expected: &str) -> Result<Vec<f64>> {
    in_turns(executables, round, |executable| {
        let usage = measure(&mut Command::new(executable))?;
        ensure!(usage.stdout == expected, "{} printed the wrong text:\n{}", executable.display(), usage.stdout);
        Ok(usage.cpu_time.as_secs_f64() * 1e3)
    })
}
