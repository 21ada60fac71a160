//! Tests a range of seeds. Programs share a module and a process, and are run apart only once something fails.

use std::fmt::Write;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result};
use ir::Module;
use ir::interp::Options;
use rayon::prelude::*;
use tempfile::NamedTempFile;

use super::subject::{defined_output, output};
use super::{Coverage, Subject, Symptom};
use crate::generate::{Dialect, Seed, generate};
use crate::reduce::reduce;

/// Enough to make the cost of a process small.
const BATCH_SIZE: u64 = 50;

pub struct Campaign {
    pub subjects: Vec<Subject>,
    pub dialect: Dialect,
    /// The campaign stops once it has found this many.
    pub max_failures: usize,
    /// Whether to compile each batch once more, to see which instruction forms it uses.
    pub counts_forms: bool,
}

#[derive(Default)]
pub struct Report {
    /// How many programs agree in every subject.
    pub agreeing: u64,
    pub failures: Vec<Failure>,
    pub coverage: Coverage,
}

pub struct Failure {
    /// One program, unless several fail only together.
    pub seeds: Range<Seed>,
    pub subject: Subject,
    pub symptom: Symptom,
    /// What the subject printed.
    pub details: String,
    module: Module,
}

impl Campaign {
    pub fn run(&self, seeds: Range<Seed>) -> Result<Report> {
        let report = Mutex::new(Report::default());
        let starts = seeds.clone().step_by(BATCH_SIZE as usize);
        let starts = starts.take_while(|_| locked(&report).failures.len() < self.max_failures);
        starts.par_bridge().try_for_each(|start| self.run_batch(start..seeds.end.min(start + BATCH_SIZE), &report))?;
        let mut report = std::mem::take(&mut *locked(&report));
        report.failures.sort_by_key(|failure| failure.seeds.start);
        Ok(report)
    }

    fn run_batch(&self, seeds: Range<Seed>, report: &Mutex<Report>) -> Result<()> {
        let in_context = || format!("seeds {seeds:?}");
        let module = generate(seeds.clone(), self.dialect).with_context(in_context)?;
        let expected = output(&module, Options::default(), &mut |_, _, _| ()).with_context(in_context)?;
        let file = write_temporary(&module)?;
        locked(report).coverage.count_instructions(&module);

        if let Some(together) = first_failure(&self.subjects, &seeds, module, file.path(), &expected)? {
            return self.run_apart(together, report);
        }
        let optimizing = self.subjects.last().filter(|_| self.counts_forms);
        let machine_ir = optimizing.and_then(|subject| subject.machine_ir(file.path())).unwrap_or_default();
        let mut report = locked(report);
        report.coverage.count_forms(&machine_ir);
        report.agreeing += seeds.end - seeds.start;
        Ok(())
    }

    fn run_apart(&self, together: Failure, report: &Mutex<Report>) -> Result<()> {
        // Where the optimizer is to blame, the failure names the pass.
        let subjects = [&[Subject::each_pass()], &self.subjects[..]].concat();
        let mut is_explained = false;
        for seed in together.seeds.clone() {
            if locked(report).failures.len() >= self.max_failures {
                return Ok(());
            }
            let module = generate([seed], self.dialect)?;
            let expected = defined_output(&module).with_context(|| format!("seed {seed}"))?;
            let file = write_temporary(&module)?;
            let failure = first_failure(&subjects, &(seed..seed + 1), module, file.path(), &expected)?;
            is_explained |= failure.is_some();
            let mut report = locked(report);
            report.agreeing += u64::from(failure.is_none());
            report.failures.extend(failure);
        }
        locked(report).failures.extend((!is_explained).then_some(together));
        Ok(())
    }
}

fn first_failure(
    subjects: &[Subject],
    seeds: &Range<Seed>,
    module: Module,
    file: &Path,
    expected: &str,
) -> Result<Option<Failure>> {
    for subject in subjects {
        if let Some((symptom, details)) = subject.check(file, expected)? {
            return Ok(Some(Failure { seeds: seeds.clone(), subject: subject.clone(), symptom, details, module }));
        }
    }
    Ok(None)
}

impl Failure {
    /// Shrinks the program while the subject goes wrong in the same way.
    pub fn reduce(&mut self) -> Result<()> {
        self.module = reduce(&self.module, |candidate| {
            let Ok(expected) = defined_output(candidate) else { return Ok(false) };
            let found = self.subject.check(write_temporary(candidate)?.path(), &expected)?;
            Ok(found.is_some_and(|(symptom, _)| symptom == self.symptom))
        })?;
        Ok(())
    }

    /// Writes the program into `folder` as a file test, with the right output.
    pub fn save(&self, folder: &Path) -> Result<PathBuf> {
        let mut text = String::new();
        for line in defined_output(&self.module)?.lines() {
            writeln!(text, "; STDOUT: {line}")?;
        }
        writeln!(text, "; STATUS: 0\n{}", ir::text::print(&self.module))?;
        let path = folder.join(format!("seed-{}.ll", self.seeds.start));
        fs::create_dir_all(folder)?;
        fs::write(&path, text)?;
        Ok(path)
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.seeds.end - self.seeds.start {
            1 => write!(out, "seed {}", self.seeds.start)?,
            _ => write!(out, "seeds {:?} together", self.seeds)?,
        }
        write!(out, ": `{}` {}", self.subject, self.symptom)?;
        self.details.trim().lines().take(3).try_for_each(|line| write!(out, "\n    {line}"))
    }
}

fn locked(report: &Mutex<Report>) -> std::sync::MutexGuard<'_, Report> {
    report.lock().expect("no thread panics with the report")
}

fn write_temporary(module: &Module) -> Result<NamedTempFile> {
    let file = NamedTempFile::with_suffix(".ll")?;
    fs::write(&file, ir::text::print(module))?;
    Ok(file)
}
