//! Proves what each pass does to some modules, and prints the verdicts by rule.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::{Parser, ValueEnum};
use runtime_tests::prove::corpus::{self, WIDTHS};
use runtime_tests::prove::logic::Solver;
use runtime_tests::prove::{Case, Finding, Limits, Machine, Report, Verdict, rules};

/// Between them they take each path of the division by a reciprocal.
const DIVISORS: [i128; 14] = [1, 2, 3, 7, 10, 14, 19, 641, 1_000_000_007, -1, -3, -7, -8, i64::MAX as i128];

#[derive(Parser)]
#[command(about = "Proves with Z3 that each of minicc's passes keeps the meaning of each function")]
struct Arguments {
    /// IR files to use instead of the project's own
    files: Vec<PathBuf>,
    /// Use only these parts of the project's own
    #[arg(long, value_enum, value_delimiter = ',', conflicts_with = "files")]
    corpus: Vec<Part>,
    /// Prove only this pass or rule
    #[arg(long, value_parser = rule_named)]
    rule: Option<&'static str>,
    /// How many random expressions of each width; there are a quarter as many carry chains
    #[arg(long, default_value_t = 40)]
    functions: u64,
    /// The seed of the first
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How often a loop may go round
    #[arg(long, default_value_t = 3)]
    rounds: u32,
    /// Leave out the functions that have more instructions
    #[arg(long, default_value_t = 60)]
    instructions: usize,
    /// Z3's resource limit for each question; two million take about a second
    #[arg(long, default_value_t = 400_000, value_parser = clap::value_parser!(u64).range(1000..1 << 32))]
    steps: u64,
    /// Name each step that is not proved; twice, print it too
    #[arg(short, long, action = clap::ArgAction::Count)]
    verbose: u8,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    FileTests,
    Templates,
    Simplifier,
    Operations,
    Divisions,
    Random,
}

fn rule_named(name: &str) -> Result<&'static str> {
    let mut names = rules().filter_map(|rule| rule.split(',').next());
    names.find(|&rule| rule == name).ok_or_else(|| anyhow!("the rules are {}", rules().collect::<Vec<_>>().join("; ")))
}

impl Arguments {
    fn cases(&self) -> Result<Vec<Case>> {
        if !self.files.is_empty() {
            return self.files.iter().map(|path| corpus::file(path)).collect();
        }
        let parts = if self.corpus.is_empty() { Part::value_variants() } else { &self.corpus };
        Ok(parts.iter().map(|&part| self.part(part)).collect::<Result<Vec<_>>>()?.concat())
    }

    fn part(&self, part: Part) -> Result<Vec<Case>> {
        let at_each_width = |cases: &dyn Fn(u32) -> Vec<Case>| WIDTHS.map(cases).concat();
        let seeds = |count: u64| self.seed..self.seed + count;
        Ok(match part {
            Part::FileTests => corpus::file_tests("**/*.ll")?,
            Part::Templates => WIDTHS.into_iter().map(corpus::templates).collect::<Result<Vec<_>>>()?.concat(),
            Part::Simplifier => {
                let widths = [None].into_iter().chain(WIDTHS.map(Some));
                widths.map(corpus::simplifier).collect::<Result<Vec<_>>>()?.concat()
            }
            Part::Operations => {
                let machines = [Machine::X86_64, Machine::Nvptx64, Machine::DearCasts];
                [8, 16, 32, 64, 128, 35].map(|width| corpus::operations(width, &machines)).concat()
            }
            Part::Divisions => at_each_width(&|width| corpus::divisions(width, DIVISORS)),
            Part::Random => at_each_width(&|width| {
                let chains = seeds(self.functions / 4).map(|seed| corpus::carry_chain(width, seed));
                seeds(self.functions).map(|seed| corpus::expression(width, seed)).chain(chains).collect()
            }),
        })
    }
}

fn main() -> Result<ExitCode> {
    let arguments = Arguments::parse();
    let mut cases = arguments.cases()?;
    cases.iter_mut().for_each(|case| case.only = arguments.rule.or(case.only));
    let Arguments { steps, rounds, instructions, verbose, .. } = arguments;
    let show = |finding: &Finding| match (&finding.verdict, verbose) {
        _ if finding.is_proof() => {}
        (Verdict::Wrong(_), _) | (_, 2..) => println!("{finding:#}"),
        (_, 1) => println!("{finding}"),
        _ => {}
    };
    let report = Report::of(&cases, Limits { solver: Solver { steps }, rounds, instructions }, show)?;
    println!("{report}");
    Ok(if report.wrong().next().is_none() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
