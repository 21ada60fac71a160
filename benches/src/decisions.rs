//! What the rules decided, as `--explain=json` tells it.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use runtime_tests::Run;
use serde::Deserialize;

/// The rules that ask the cost table.
pub const RULES: [&str; 7] = ["narrow", "widen", "unmerge-select", "speculate", "unselect", "carry", "expand-overflow"];

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub taken: usize,
    pub declined: usize,
}

pub struct Decisions(BTreeMap<String, Tally>);

impl Decisions {
    /// Of compiling each module with these options.
    pub fn of(minicc: &Path, flags: &[String], modules: &[impl AsRef<Path>]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Decision {
            rule: String,
            taken: bool,
        }

        let mut tallies = BTreeMap::<String, Tally>::new();
        for module in modules {
            let mut command = Command::new(minicc);
            command.args(["--explain=json", "-c", "-o", "/dev/null"]).args(flags).arg(module.as_ref());
            for line in command.finish()?.expect_status(0)?.stderr.lines() {
                let Decision { rule, taken } = serde_json::from_str(line)?;
                let tally = tallies.entry(rule).or_default();
                *(if taken { &mut tally.taken } else { &mut tally.declined }) += 1;
            }
        }
        Ok(Self(tallies))
    }

    pub fn by(&self, rule: &str) -> Tally {
        self.0.get(rule).copied().unwrap_or_default()
    }
}
