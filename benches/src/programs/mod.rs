//! Compiles each real program with minicc and with its peers, and runs the results.
//!
//! Contenders always take turns, so that a change in the machine's speed falls on all of them alike.

pub mod passes;

mod build;
mod compilers;
mod plot;
mod running;
mod without_rules;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use runtime_tests::{Program, Run, workspace_root};
use strum::VariantNames;

use self::build::{Build, Contender};
use self::compilers::{Compiler, Track};
use self::running::Running;
use crate::table::Table;
use crate::usage::milliseconds;
use crate::{Subject, cpu_name};

const PLOTTED: [Track; 2] = [Track::BackEnd, Track::C];

#[derive(Args)]
pub struct Options {
    /// The comparisons to make
    #[arg(long, value_enum, value_delimiter = ',', value_name = "NAMES", default_values_t = PLOTTED)]
    tracks: Vec<Track>,

    /// Compare these compilers instead; the first is the baseline
    #[arg(long, value_delimiter = ',', value_name = "NAMES", conflicts_with = "tracks",
          value_parser = PossibleValuesParser::new(Compiler::VARIANTS).try_map(|name| name.parse::<Compiler>()))]
    compilers: Vec<Compiler>,

    /// Compare each of those compilers that is a minicc with this binary, and with nothing else
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// Instead, count each rule's firings and time the programs without it
    #[arg(long, conflicts_with_all = ["tracks", "compilers", "baseline", "compiles", "plot"])]
    without_rules: bool,

    /// Where to draw the plot [default: docs/benchmark.svg, if everything in it is measured]
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,

    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
struct Common {
    /// Measure only these programs
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    programs: Vec<String>,

    /// How often to time each compilation
    #[arg(long, default_value_t = 1, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    compiles: u16,

    /// Take the other compilers' objects and compile times from an earlier run, where there are any
    #[arg(long)]
    reuse: bool,

    #[command(flatten)]
    running: Running,

    #[command(flatten)]
    subject: Subject,
}

/// Of one comparison.
struct Results {
    contenders: Vec<Contender>,
    compile_time: Table,
    memory: Table,
    run_time: Table,
    size: Table,
}

pub fn run(options: &Options) -> Result<()> {
    let common = &options.common;
    let (programs, minicc, cpu) = (common.chosen_programs()?, common.subject.binary()?, cpu_name()?);
    if options.without_rules {
        return without_rules::run(&programs, &minicc, common.running);
    }
    let caveat = if common.reuse { " The other compilers' compile times may be from an earlier run." } else { "" };
    println!("{cpu}. CPU time on one thread, with the ratio to the first column in brackets.{caveat}");
    let mut all = Vec::new();
    for contenders in options.comparisons(&minicc) {
        let results = Results::measure(contenders, &programs, common)?;
        let Results { compile_time, memory, run_time, size, .. } = &results;
        for table in [compile_time, memory, run_time, size].into_iter().filter(|table| !table.is_empty()) {
            print!("\n{table}");
        }
        all.extend((!run_time.is_empty() && (all.len() < PLOTTED.len() || options.plot.is_some())).then_some(results));
    }
    options.plot_path().filter(|_| !all.is_empty()).map_or(Ok(()), |path| plot::draw(&all, &cpu, &path))
}

impl Options {
    fn comparisons(&self, minicc: &Path) -> Vec<Vec<Contender>> {
        let lists = match self.compilers.is_empty() {
            true => self.tracks.iter().map(|track| track.compilers()).collect(),
            false => vec![&self.compilers[..]],
        };
        let contenders = |list: &[Compiler]| list.iter().map(|&compiler| Contender::new(compiler, minicc)).collect();
        let comparisons = lists.into_iter().map(contenders);
        let Some(baseline) = &self.baseline else { return comparisons.collect() };
        let with_baseline = |own: Contender| {
            vec![Contender { name: format!("old {}", own.name), minicc: baseline.clone(), ..own.clone() }, own]
        };
        comparisons.flatten().filter(|own: &Contender| own.compiler.is_minicc()).map(with_baseline).collect()
    }

    /// A partial run must not replace the published plot.
    fn plot_path(&self) -> Option<PathBuf> {
        let Common { programs, running, .. } = &self.common;
        let is_usual = self.compilers.is_empty() && self.baseline.is_none() && !running.count;
        let is_complete = is_usual && programs.is_empty() && self.tracks.starts_with(&PLOTTED);
        self.plot.clone().or_else(|| is_complete.then(|| workspace_root().join("docs/benchmark.svg")))
    }
}

impl Common {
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
    fn measure(contenders: Vec<Contender>, programs: &[Program], options: &Common) -> Result<Self> {
        let table = |title| Table::new(title, contenders.iter().map(|contender| contender.name.clone()).collect());
        let (compile_time, memory, size) =
            (table("Compile time, ms"), table("Peak memory, MiB"), table("Code size, KiB"));
        let run_time = options.running.table(&contenders);
        let mut results = Self { contenders, compile_time, memory, run_time, size };
        programs.iter().try_for_each(|program| results.add(program, options))?;
        Ok(results)
    }

    fn add(&mut self, program: &Program, options: &Common) -> Result<()> {
        eprintln!("measuring {} beside {}", program.name, self.contenders[0].name);
        let mut builds = self.contenders.iter().map(|it| Build::new(it, program)).collect::<Result<Vec<_>>>()?;
        let absent =
            builds.iter().rposition(|build| build.contender.compiler == Compiler::Tcc && !works(build, program));
        absent.map(|column| builds.remove(column));
        let add = |table: &mut Table, mut rounds: Vec<Vec<f64>>| {
            rounds.iter_mut().for_each(|round| absent.into_iter().for_each(|column| round.insert(column, f64::NAN)));
            table.add(&program.name, &rounds);
        };

        let rounds = (0..options.compiles).map(|_| compile_in_turns(&builds, options.reuse));
        let (times, peaks): (Vec<_>, Vec<_>) = rounds.collect::<Result<_>>()?;
        add(&mut self.compile_time, times);
        add(&mut self.memory, peaks);
        let sizes = builds.iter().map(|build| Ok(build.code_bytes()? as f64 / 1024.0));
        add(&mut self.size, vec![sizes.collect::<Result<_>>()?]);
        add(&mut self.run_time, options.running.race(program, &builds)?);
        Ok(())
    }
}

/// tcc lacks some of the C that these programs use.
fn works(build: &Build, program: &Program) -> bool {
    let attempt = || {
        build.bring_up_to_date()?;
        let cpu = build.contender.compiler.cpu();
        cpu.command(&build.link()?).finish()?.expect_status(0)?.expect_stdout(&program.expected_output(cpu)?)
    };
    attempt().inspect_err(|_| eprintln!("{} cannot build {}", build.contender.name, program.name)).is_ok()
}

/// For each build, the milliseconds that all files take, and the MiB that the hungriest needs.
fn compile_in_turns(builds: &[Build], reuses: bool) -> Result<(Vec<f64>, Vec<f64>)> {
    let (mut times, mut peaks) = (vec![0.0; builds.len()], vec![0.0_f64; builds.len()]);
    for file in 0..builds[0].file_count() {
        for (index, build) in builds.iter().enumerate() {
            let usage = build.compile(file, reuses)?;
            times[index] += milliseconds(usage.cpu_time);
            peaks[index] = peaks[index].max(usage.peak_bytes as f64 / f64::from(1 << 20));
        }
    }
    Ok((times, peaks))
}
