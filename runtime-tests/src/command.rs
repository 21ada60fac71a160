//! Runs a command under a time limit, with errors that say what ran and what it printed.

use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use process_control::{ChildExt, Control, ExitStatus};

/// Enough for the slowest step, compiling SQLite on a busy machine.
const DEFAULT_LIMIT: Duration = Duration::from_secs(600);

/// How much of a stream an error quotes.
const QUOTED_LINES: usize = 40;

/// A command that ended by itself, whether well or badly.
#[derive(Debug)]
pub struct Finished {
    pub command: String,
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    /// Fails unless the command exited with `code`.
    pub fn expect_status(self, code: u8) -> Result<Self> {
        let Self { command, status, stdout, stderr } = &self;
        ensure!(
            status.code() == Some(code.into()),
            "{command}\nended with {status}, not with status {code}{}{}",
            quote("stdout", stdout),
            quote("stderr", stderr)
        );
        Ok(self)
    }

    /// Fails unless the command printed exactly `expected`.
    pub fn expect_stdout(self, expected: &str) -> Result<Self> {
        let Self { command, stdout, .. } = &self;
        ensure!(
            stdout == expected,
            "{command}\nprinted the wrong text{}{}",
            quote("expected", expected),
            quote("actual", stdout)
        );
        Ok(self)
    }
}

fn quote(label: &str, text: &str) -> String {
    let lines: Vec<_> = text.lines().take(QUOTED_LINES).collect();
    if lines.is_empty() { String::new() } else { format!("\n--- {label}\n{}", lines.join("\n")) }
}

/// Ways to run a [`Command`] to its end. Standard input is empty, and both outputs are captured.
pub trait Run {
    /// Fails only if the command cannot start, or is still running after `limit`; it is then killed.
    fn finish_within(&mut self, limit: Duration) -> Result<Finished>;

    /// As [`Run::finish_within`], with a limit that only a hang reaches.
    fn finish(&mut self) -> Result<Finished> {
        self.finish_within(DEFAULT_LIMIT)
    }

    /// The standard output of a command that must exit with status 0.
    fn succeed(&mut self) -> Result<String> {
        Ok(self.finish()?.expect_status(0)?.stdout)
    }
}

impl Run for Command {
    fn finish_within(&mut self, limit: Duration) -> Result<Finished> {
        let command = format!("{self:?}");
        let child = self.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let child = child.with_context(|| format!("cannot start {command}"))?;
        let output = child.controlled_with_output().time_limit(limit).terminate_for_timeout().wait()?;
        let output = output.with_context(|| format!("{command}\nwas still running after {limit:?}"))?;
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Ok(Finished { command, status: output.status, stdout: text(&output.stdout), stderr: text(&output.stderr) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_quotes_the_status_and_the_output() {
        let error = Command::new("sh").args(["-c", "echo broken >&2; exit 3"]).succeed().unwrap_err().to_string();
        assert!(error.contains("3, not with status 0") && error.ends_with("--- stderr\nbroken"), "{error}");
    }

    #[test]
    fn a_hang_is_an_error() {
        let error = Command::new("sleep").arg("60").finish_within(Duration::from_millis(20)).unwrap_err();
        assert!(error.to_string().contains("still running"), "{error}");
    }
}
