//! Fuzzes the compiler with mutated IR text and cost tables, and saves a small case for each way in which it fails.

use std::env;
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Parser;
use rayon::prelude::*;
use runtime_tests::fuzz::{Allowance, Budget, Campaign, Corpus, Worker, run_stages, serve, shrink};
use runtime_tests::target_dir;

#[derive(Parser)]
#[command(about = "Checks that mutated IR and cost tables compile or get an error")]
struct Arguments {
    /// How long to run
    #[arg(long, default_value_t = 30.0)]
    minutes: f64,
    /// Run this many cases in each job instead
    #[arg(long, conflicts_with = "minutes")]
    cases: Option<usize>,
    /// The seed of the first job; the others count up from it
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many cases to run at once
    #[arg(long, default_value_t = 1)]
    jobs: u64,
    /// The CPU time after which one compilation counts as a hang
    #[arg(long, default_value_t = 10)]
    hang_seconds: u64,
    /// The memory, in MiB, that counts as too much
    #[arg(long, default_value_t = 1024)]
    memory: u64,
    /// Where failing cases go [default: target/fuzz/failures]
    #[arg(long)]
    out: Option<PathBuf>,
    /// More IR files to start from
    corpus: Vec<PathBuf>,
    #[arg(long, hide = true)]
    serve: bool,
}

fn main() -> Result<ExitCode> {
    let arguments = Arguments::parse();
    if arguments.serve {
        return serve(run_stages).map(|()| ExitCode::SUCCESS);
    }
    ensure!(cfg!(debug_assertions), "a release build lacks the compiler's internal checks");
    let (program, time) = (env::current_exe()?, Duration::from_secs(arguments.hang_seconds));
    let new_worker = || {
        let mut command = Command::new(&program);
        command.arg("--serve");
        Worker::new(command, Allowance { time, bytes: arguments.memory << 20 })
    };

    let mut corpus = Corpus::own()?;
    corpus.add_from_clang(1)?;
    corpus.add_files(&arguments.corpus)?;
    let end = Instant::now() + Duration::from_secs_f64(60.0 * arguments.minutes);
    let budget = arguments.cases.map_or(Budget::Until(end), Budget::Cases);
    let campaign = Campaign { corpus, budget, report: Default::default() };
    let seeds = (arguments.seed..arguments.seed + arguments.jobs).into_par_iter();
    seeds.try_for_each(|seed| campaign.run(seed, &mut new_worker()))?;

    let mut report = campaign.report.into_inner().expect("no holder panics");
    print!("{report}");
    let folder = arguments.out.clone().unwrap_or_else(|| target_dir().join("fuzz/failures"));
    for finding in report.findings.values_mut() {
        shrink(finding, &mut new_worker())?;
        println!("{finding}\n    {}", finding.save(&folder)?.display());
    }
    Ok(if report.findings.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
