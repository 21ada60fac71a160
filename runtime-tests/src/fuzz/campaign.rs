//! Makes cases until a budget is spent, and keeps count of how far they got and how they failed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Instant;
use std::{fmt, fs};

use anyhow::Result;
use fastrand::Rng;

use super::corpus::MAX_TOKENS;
use super::graft::pick;
use super::mutate::Mutator;
use super::text::Text;
use super::worker::{Failure, Outcome};
use super::{Case, Corpus, Worker};

/// How many valid mutants are kept, to be mutated again.
const POOL_SIZE: usize = 256;
/// Functions that consist of what is grafted into them.
const BARE_HEADERS: [&str; 4] =
    ["@f()", "@f()", "@f() personality ptr @sink", "@f(...) sspstrong personality ptr @sink"];

#[derive(Clone, Copy)]
pub enum Budget {
    /// For each seed.
    Cases(usize),
    Until(Instant),
}

pub struct Campaign {
    pub corpus: Corpus,
    pub budget: Budget,
    pub report: Mutex<Report>,
}

#[derive(Default)]
pub struct Report {
    pub cases: usize,
    pub with_cost_table: usize,
    /// How many cases got through each stage without an error.
    pub passed: BTreeMap<String, usize>,
    /// By the kind of failure.
    pub findings: BTreeMap<String, Finding>,
}

/// The shortest case that has failed in one way.
pub struct Finding {
    pub case: Case,
    pub failure: Failure,
    pub count: usize,
}

impl Campaign {
    /// A seed and a corpus fix the sequence of cases. Threads may each run a seed, with workers of their own.
    pub fn run(&self, seed: u64, worker: &mut Worker) -> Result<()> {
        let (mut mutator, mut pool) = (Mutator { rng: Rng::with_seed(seed), corpus: &self.corpus }, Vec::new());
        let goes_on = |&count: &usize| match self.budget {
            Budget::Cases(cases) => count < cases,
            Budget::Until(end) => Instant::now() < end,
        };
        for _ in (0..).take_while(goes_on) {
            let (text, case) = self.next_case(&mut mutator, &pool);
            let outcome = worker.run(&case)?;
            let compiles = outcome.failure.is_none() && outcome.passed.iter().any(|stage| stage.ends_with("text"));
            if compiles && text.token_count() <= MAX_TOKENS / 2 {
                if pool.len() == POOL_SIZE {
                    pool.swap_remove(mutator.rng.usize(..POOL_SIZE));
                }
                pool.push(text);
            }
            self.report.lock().expect("no holder panics").record(case, outcome);
        }
        Ok(())
    }

    fn next_case(&self, mutator: &mut Mutator, pool: &[Text]) -> (Text, Case) {
        let origin = pick(&mut mutator.rng, &self.corpus.modules);
        let (source, header) = (mutator.rng.u8(..8), pick(&mut mutator.rng, &BARE_HEADERS));
        let mut text = match source {
            0 | 1 => Text::new(&format!("define void {header} {{\nret void\n}}")),
            2..5 if !pool.is_empty() => pick(&mut mutator.rng, pool).clone(),
            _ => pick(&mut mutator.rng, origin).clone(),
        };
        let mut case = Case { variant: mutator.rng.u8(..), ..Case::default() };
        if source > 1 && mutator.rng.u8(..10) == 0 {
            let mut table = pick(&mut mutator.rng, &self.corpus.cost_tables).clone();
            mutator.cost_table(&mut table);
            case.costs = table.to_string().into();
        } else {
            mutator.module(&mut text);
        }
        case.module = text.to_string().into();
        if mutator.rng.u8(..12) == 0 {
            mutator.bytes(if case.costs.is_empty() { &mut case.module } else { &mut case.costs });
        }
        (text, case)
    }
}

impl Report {
    fn record(&mut self, case: Case, outcome: Outcome) {
        self.cases += 1;
        self.with_cost_table += usize::from(!case.costs.is_empty());
        outcome.passed.into_iter().for_each(|stage| *self.passed.entry(stage).or_default() += 1);
        let Some(failure) = outcome.failure else { return };
        let new = || Finding { case: case.clone(), failure: failure.clone(), count: 0 };
        let finding = self.findings.entry(failure.kind.clone()).or_insert_with(new);
        finding.count += 1;
        if case.module.len() < finding.case.module.len() {
            (finding.case, finding.failure) = (case, failure);
        }
    }

    /// The share of the cases that got through a stage, of those that have something for it.
    pub fn share(&self, stage: &str) -> f64 {
        let cases = if stage == "cost table" { self.with_cost_table } else { self.cases };
        self.passed.get(stage).map_or(0.0, |&passed| passed as f64 / cases as f64)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (cases, tables, kinds) = (self.cases, self.with_cost_table, self.findings.len());
        writeln!(out, "{cases} cases, {tables} of them with a cost table; {kinds} kinds of failure. Got through:")?;
        self.passed.keys().try_for_each(|stage| writeln!(out, "{:7.1}%  {stage}", 100.0 * self.share(stage)))
    }
}

impl Finding {
    /// Writes the module, which ends in a comment on the failure, and beside it any cost table.
    pub fn save(&self, folder: &Path) -> Result<PathBuf> {
        let words: Vec<_> =
            self.failure.kind.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
        let path = folder.join(words.join("-")).with_extension("ll");
        fs::create_dir_all(folder)?;
        fs::write(&path, [&self.case.module, format!("\n; {self}\n").as_bytes()].concat())?;
        if !self.case.costs.is_empty() {
            fs::write(path.with_extension("toml"), &self.case.costs)?;
        }
        Ok(path)
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Failure { kind, message, flags } = &self.failure;
        write!(out, "{kind} ({} cases; {flags}): {message:.300}", self.count)
    }
}
