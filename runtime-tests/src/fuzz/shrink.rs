//! Makes a failing case small, by dropping ever shorter runs of lines and then of words (Zeller and Hildebrandt, 2002).

use anyhow::Result;

use super::{Case, Finding, Worker};

/// A try that shows a hang again takes its whole allowance.
const MAX_TRIES_OF_PANIC: usize = 1500;
const MAX_OTHER_TRIES: usize = 60;

/// Keeps each cut after which the case fails in the same way.
pub fn shrink(finding: &mut Finding, worker: &mut Worker) -> Result<()> {
    let tries = if finding.failure.kind.starts_with("panic") { MAX_TRIES_OF_PANIC } else { MAX_OTHER_TRIES };
    let mut shrinker = Shrinker { finding, worker, tries };
    for separator in [b'\n', b'\n', b' '] {
        shrinker.cut(|case| &mut case.costs, separator)?;
        shrinker.cut(|case| &mut case.module, separator)?;
    }
    Ok(())
}

struct Shrinker<'a> {
    finding: &'a mut Finding,
    worker: &'a mut Worker,
    tries: usize,
}

impl Shrinker<'_> {
    /// Goes from the end, since a use must go before its definition can.
    fn cut(&mut self, part: fn(&mut Case) -> &mut Vec<u8>, separator: u8) -> Result<()> {
        let text = part(&mut self.finding.case).clone();
        let mut pieces: Vec<_> = text.split_inclusive(|&byte| byte == separator).collect();
        let longest = if separator == b' ' { 2 } else { pieces.len() };
        for length in std::iter::successors(Some(longest), |length| Some(length / 2)).take_while(|&length| length > 0) {
            for start in (0..pieces.len()).step_by(length).rev() {
                let rest = [&pieces[..start], &pieces[pieces.len().min(start + length)..]].concat();
                let mut case = self.finding.case.clone();
                *part(&mut case) = rest.concat();
                if self.still_fails(case)? {
                    pieces = rest;
                }
            }
        }
        Ok(())
    }

    fn still_fails(&mut self, case: Case) -> Result<bool> {
        let Some(tries) = self.tries.checked_sub(1) else { return Ok(false) };
        self.tries = tries;
        let failure = self.worker.run(&case)?.failure.filter(|failure| failure.kind == self.finding.failure.kind);
        Ok(failure.map(|failure| (self.finding.case, self.finding.failure) = (case, failure)).is_some())
    }
}
