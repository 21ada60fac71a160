//! Proves every step of many modules, and counts the verdicts by rule.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anyhow::{Context, Result};
use indexmap::IndexMap;
use rayon::prelude::*;

use super::logic::Solver;
use super::steps::{LEGALIZE, NOT_MODELLED};
use super::{Case, Step, Verdict};

/// A read of memory recurses through the writes before it.
const STACK_BYTES: usize = 256 << 20;

/// Those that the table shows.
const WIDTHS: [u32; 5] = [8, 16, 32, 64, 128];

const COLUMNS: [&str; 6] = ["Proved", "Bounded", "Timed out", "Vacuous", "Unsupported", "Wrong"];

/// All that must have a proof. A new pass or rule is among them as soon as the compiler lists it.
pub fn rules() -> impl Iterator<Item = &'static str> {
    let listed = isel::pipeline::optional_passes_on_ir().map(|(name, _)| name);
    listed.filter(|name| !NOT_MODELLED.contains(name)).chain(LEGALIZE)
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub solver: Solver,
    /// How often a loop may go round.
    pub rounds: u32,
    /// A larger function counts as unsupported.
    pub instructions: usize,
}

impl Limits {
    fn prove(self, step: &Step) -> Result<Verdict> {
        if [&step.old, &step.new].iter().any(|func| func.all_insts().count() > self.instructions) {
            return Ok(Verdict::Unsupported(format!("more than {} instructions", self.instructions)));
        }
        step.pair(self.rounds).prove(self.solver)
    }
}

pub struct Finding {
    pub case: String,
    pub step: Step,
    pub verdict: Verdict,
}

pub struct Report {
    pub findings: Vec<Finding>,
}

impl Report {
    /// `watch` sees each finding as soon as it is made.
    pub fn of(cases: &[Case], limits: Limits, watch: impl Fn(&Finding) + Sync) -> Result<Self> {
        let prove = |case: &Case| -> Result<Vec<Finding>> {
            let finding = |step: Step| {
                let verdict = limits.prove(&step).with_context(|| format!("{}\n{step}", case.name))?;
                let finding = Finding { case: case.name.clone(), step, verdict };
                watch(&finding);
                Ok(finding)
            };
            case.steps()?.into_par_iter().map(finding).collect()
        };
        let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?;
        let findings: Vec<_> = pool.install(|| cases.par_iter().map(prove).collect::<Result<_>>())?;
        Ok(Self { findings: findings.into_iter().flatten().collect() })
    }

    pub fn wrong(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| matches!(finding.verdict, Verdict::Wrong(_)))
    }

    /// The widths at which the rule has a proof, bounded or not. `None` if it has none.
    pub fn proved_widths(&self, rule: &str) -> Option<BTreeSet<u32>> {
        let proofs = self.findings.iter().filter(|finding| finding.step.rule == rule && finding.is_proof());
        proofs.map(|finding| finding.step.widths()).reduce(|all, more| &all | &more)
    }
}

impl Finding {
    pub fn is_proof(&self) -> bool {
        matches!(self.verdict, Verdict::Proved | Verdict::Bounded)
    }

    fn column(&self) -> usize {
        match self.verdict {
            Verdict::Proved => 0,
            Verdict::Bounded => 1,
            Verdict::TimedOut(_) => 2,
            Verdict::Vacuous => 3,
            Verdict::Unsupported(_) => 4,
            Verdict::Wrong(_) => 5,
        }
    }
}

/// One line; with `{:#}`, the two functions and any counterexample too.
impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { case, step, verdict } = self;
        let (function, column) = (step.module.globals[step.old.id].name.escape_ascii(), COLUMNS[self.column()]);
        write!(out, "{}: {} on @{function} in {case} for {}", column.to_lowercase(), step.rule, step.machine)?;
        match verdict {
            Verdict::TimedOut(tests) => write!(out, "; {tests} boundary inputs agree")?,
            Verdict::Unsupported(what) => write!(out, ": {what}")?,
            _ => {}
        }
        match verdict {
            Verdict::Wrong(example) if out.alternate() => write!(out, "\n{step}\n{example}\n"),
            _ if out.alternate() => write!(out, "\n{step}\n"),
            _ => Ok(()),
        }
    }
}

/// A Markdown table, and what was not supported.
impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut rows: IndexMap<&str, [usize; COLUMNS.len()]> = rules().map(|rule| (rule, Default::default())).collect();
        let (mut total, mut reasons) = ([0; COLUMNS.len()], BTreeMap::<&str, usize>::new());
        for finding in &self.findings {
            rows.entry(finding.step.rule).or_default()[finding.column()] += 1;
            total[finding.column()] += 1;
            if let Verdict::Unsupported(what) = &finding.verdict {
                *reasons.entry(what).or_default() += 1;
            }
        }
        writeln!(out, "| {:24} | {} | Widths proved |", "Rule", COLUMNS.join(" | "))?;
        writeln!(out, "|---|{}---|", "--:|".repeat(COLUMNS.len()))?;
        for (rule, counts) in
            rows.into_iter().filter(|(_, counts)| counts.iter().any(|&it| it > 0)).chain([("all", total)])
        {
            let counts = counts.iter().zip(COLUMNS).map(|(count, title)| format!("{count:0$} | ", title.len()));
            let proved = self.proved_widths(rule).unwrap_or_default();
            let widths = WIDTHS.iter().filter(|width| proved.contains(width)).map(|width| format!("{width} "));
            writeln!(out, "| {rule:24} | {}{}|", String::from_iter(counts), String::from_iter(widths))?;
        }
        reasons.iter().try_for_each(|(what, count)| write!(out, "\nunsupported: {what} ({count})"))
    }
}
