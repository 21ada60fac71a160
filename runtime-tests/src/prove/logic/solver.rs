//! Runs Z3, a process for each question, under a limit on its steps rather than on time.

use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use ir::ApInt;
use num_bigint::BigUint;

use super::formula::{Formula, Model};
use super::term::{Question, Term};
use super::{answer_oracles, bits, integers};
use crate::{Run, Tool};

/// Z3 does not count all of its work, so the clock ends what the steps do not.
const SECONDS: u64 = 60;

/// A step on integers takes about this many times as long as one on bits.
const INTEGER_STEP: u64 = 4;

/// Most questions take fewer steps on bits than this. The others are put on integers before they get more.
const GLANCE: u64 = 60_000;

pub enum Answer {
    Never,
    /// Z3 knows nothing of float arithmetic, so with that the values may be no example.
    Example(Model),
    Unknown,
}

#[derive(Clone, Copy)]
pub struct Solver {
    /// Z3's `rlimit`. Two million take about a second.
    pub steps: u64,
}

impl Solver {
    /// Whether the condition can hold. Its only oracles are for floats.
    pub fn solve(self, condition: Term) -> Result<Answer> {
        if condition.is_never() {
            return Ok(Answer::Never);
        }
        let condition = without_floats(condition);
        let at_a_glance = Self { steps: self.steps.min(GLANCE) }.solve_on_bits(condition, &[])?;
        match at_a_glance {
            Answer::Unknown if self.refutes_on_integers(condition)? => Ok(Answer::Never),
            Answer::Unknown if self.steps > GLANCE => self.solve_on_bits(condition, &[]),
            answer => Ok(answer),
        }
    }

    /// Whether the condition can hold for all values of the variables in `universal`.
    pub fn solve_on_bits(self, condition: Term, universal: &[Term]) -> Result<Answer> {
        let condition = without_floats(condition);
        let output = run(&bits::script(condition, universal), self.steps)?;
        Ok(match output.lines().next() {
            Some("unsat") => Answer::Never,
            Some("sat") => Answer::Example(read_model(&output, condition)?),
            _ => Answer::Unknown,
        })
    }

    pub fn refutes_on_integers(self, condition: Term) -> Result<bool> {
        Ok(run(&integers::script(without_floats(condition)), self.steps / INTEGER_STEP)?.starts_with("unsat"))
    }
}

fn without_floats(condition: Term) -> Term {
    answer_oracles(&[condition], |question| matches!(question, Question::Float(..))).0[0]
}

/// The output starts with Z3's answer.
fn run(script: &str, steps: u64) -> Result<String> {
    let mut file = tempfile::Builder::new().suffix(".smt2").tempfile()?;
    file.write_all(script.as_bytes())?;
    let mut command = Tool::Z3.command();
    command.args([format!("rlimit={steps}"), format!("-T:{SECONDS}")]).arg(file.path());
    // Z3 starts by touching much memory, which takes a third less time in large pages.
    command.env("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1");
    let finished = command.finish_within(Duration::from_secs(2 * SECONDS))?;
    match finished.stdout.lines().next() {
        Some("sat" | "unsat" | "unknown" | "timeout") => Ok(finished.stdout),
        Some(error) if error.contains("resource limit") || error.contains("canceled") => Ok("unknown".into()),
        _ => bail!("z3 failed on {}: {}{}", file.keep()?.1.display(), finished.stdout, finished.stderr),
    }
}

fn read_model(output: &str, condition: Term) -> Result<Model> {
    let words: Vec<&str> = output.split(['(', ')', ' ', '\n']).filter(|word| !word.is_empty()).collect();
    let mut model = Model::default();
    for variable in Formula::new(&[condition]).variables() {
        let name = variable.to_string();
        let Some(&[_, word]) = words.windows(2).find(|pair| pair[0] == name) else { continue };
        let number = match word.split_at_checked(2) {
            Some(("#x", digits)) => BigUint::parse_bytes(digits.as_bytes(), 16),
            Some(("#b", digits)) => BigUint::parse_bytes(digits.as_bytes(), 2),
            _ => word.parse::<bool>().ok().map(BigUint::from),
        };
        let number = number.with_context(|| format!("z3 gave {word} for a value"))?;
        model.insert(variable, ApInt::from_big(variable.width(), number));
    }
    Ok(model)
}
