//! Times each rule's decision against its opposite, on kernels where it should fire and where it should decline.
//!
//! The opposite of firing is `--disable`. The opposite of declining is a cost table doctored until the rule fires.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use clap::Args;

use crate::decisions::{Decisions, RULES, Tally};
use crate::harness::{Data, Effort, Harness, Kernel, output};
use crate::statistics::median;
use crate::table::markdown_row;
use crate::{Subject, cpu_name};

/// How much slower than its opposite a decision may be, beyond the noise.
const TOLERANCE: f64 = 0.03;

/// A rule, and the kernels that put it to the test.
struct Trial {
    rule: &'static str,
    /// Relative to `benches/kernels`. A branch in those marked with `?` may or may not be predictable.
    kernels: &'static [&'static str],
    /// What the doctored table changes: its settings, and the operations that it makes dear, by type.
    settings: &'static str,
    dear: (&'static [&'static str], &'static [&'static str]),
}

const ARITHMETIC: &[&str] = &["add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "udiv", "urem"];

const TRIALS: [Trial; RULES.len()] = [
    Trial {
        rule: "narrow",
        kernels: &["rules/wide-division", "rules/masked-hash"],
        settings: "",
        dear: (ARITHMETIC, &["i64"]),
    },
    Trial {
        rule: "widen",
        kernels: &["rules/byte-index", "rules/byte-logic"],
        settings: "",
        dear: (ARITHMETIC, &["i8", "i16"]),
    },
    Trial {
        rule: "unmerge-select",
        kernels: &["select-of-loads", "rules/select-of-sums"],
        settings: "",
        dear: (&["select"], &["i8", "i16"]),
    },
    Trial {
        rule: "speculate",
        kernels: &["lanes?", "rules/two-mixers?", "rules/rare-mixer", "rare-division"],
        settings: "mispredict = 1e6",
        dear: (&[], &[]),
    },
    Trial {
        rule: "unselect",
        kernels: &["rules/rare-reset", "search?", "select-of-loads?"],
        settings: "mispredict = 0",
        dear: (&["select"], &["i8", "i32", "i64", "double"]),
    },
    Trial {
        rule: "carry",
        kernels: &["limbs-add", "limbs-subtract", "sum256-compare", "multiply-columns", "montgomery", "end-around-sum"],
        settings: "",
        dear: (&["zext", "icmp"], &["i1", "i32", "i64"]),
    },
    Trial {
        rule: "expand-overflow",
        kernels: &["rules/checked-bytes", "rules/checked-words", "end-around-sum"],
        settings: "",
        dear: (&["uadd.with.overflow", "sadd.with.overflow"], &["i8", "i32", "i64"]),
    },
];

#[derive(Args)]
pub struct Options {
    /// Measure only these rules
    #[arg(long, value_delimiter = ',', value_name = "NAMES", value_parser = RULES, default_values = RULES)]
    rules: Vec<String>,

    #[command(flatten)]
    effort: Effort,

    #[command(flatten)]
    subject: Subject,
}

pub fn run(options: &Options) -> Result<()> {
    let bench = Bench { minicc: options.subject.binary()?, harness: Harness::new(options.effort)? };
    println!("{}. Cycles per KiB with the rule's decision and with its opposite.\n", cpu_name()?);
    let heads = ["Taken", "Declined", "Data", "Decision", "Opposite", "Ratio", "Noise", "Verdict"];
    print!("{}{}", markdown_row("Rule and kernel", heads), markdown_row("---", heads.map(|_| "---:")));
    for trial in TRIALS.iter().filter(|trial| options.rules.iter().any(|rule| rule == trial.rule)) {
        trial.kernels.iter().try_for_each(|kernel| bench.compare(trial, kernel))?;
    }
    Ok(())
}

struct Bench {
    minicc: PathBuf,
    harness: Harness,
}

impl Bench {
    /// Prints a row for each kind of data.
    fn compare(&self, trial: &Trial, name: &str) -> Result<()> {
        let source = Path::new(name.trim_end_matches('?')).with_extension("c");
        let kernel = Kernel::new(&source, &[])?;
        let decisions = Decisions::of(&self.minicc, &[], &[&kernel.ir])?;
        let Tally { taken, declined } = decisions.by(trial.rule);
        let print_row = |cells: [String; 6]| {
            let cells = [taken.to_string(), declined.to_string()].into_iter().chain(cells);
            print!("{}", markdown_row(&format!("`{}` on {}", trial.rule, kernel.name), cells));
        };

        let Some(flags) = self.opposite(trial, &kernel, &decisions)? else {
            print_row(["", "", "", "", "", "no opposite"].map(String::from));
            return Ok(());
        };
        let decided = self.harness.build(&kernel, "minicc", &mut Command::new(&self.minicc))?;
        let opposite =
            self.harness.build(&kernel, &format!("not-{}", trial.rule), Command::new(&self.minicc).args(flags))?;
        for data in [Data::Random].into_iter().chain(name.ends_with('?').then_some(Data::Regular)) {
            let rounds = self.harness.race(&[decided.clone(), opposite.clone()], data)?;
            let typical = |figure: fn(&Vec<f64>) -> f64| median(rounds.iter().map(figure)).expect("there is a round");
            let (ratio, noise) =
                (typical(|round| round[0] / round[1]), typical(|round| (round[0] / round[2] - 1.0).abs()));
            let verdict = if ratio > 1.0 + TOLERANCE + noise { "**slower**" } else { "right" };
            let [own, other] =
                [typical(|round| round[0]), typical(|round| round[1])].map(|cycles| format!("{cycles:.0}"));
            print_row([data.to_string(), own, other, format!("{ratio:.3}"), format!("{noise:.3}"), verdict.into()]);
        }
        Ok(())
    }

    /// The options that turn the rule's decision round, unless the rule sees nothing to do at any cost.
    fn opposite(&self, trial: &Trial, kernel: &Kernel, decisions: &Decisions) -> Result<Option<Vec<String>>> {
        if decisions.by(trial.rule).taken > 0 {
            return Ok(Some(vec![format!("--disable={}", trial.rule)]));
        }
        // The doctored table must not wake the other rules.
        let idle = RULES.into_iter().filter(|&rule| rule != trial.rule && decisions.by(rule).taken == 0);
        let mut flags: Vec<_> = idle.map(|rule| format!("--disable={rule}")).collect();
        flags.push(format!("--costs={}", trial.doctored_table()?.display()));
        let fires = Decisions::of(&self.minicc, &flags, &[&kernel.ir])?.by(trial.rule).taken > 0;
        Ok(fires.then_some(flags))
    }
}

impl Trial {
    fn doctored_table(&self) -> Result<PathBuf> {
        let mut text = format!("version = 1\nbase = \"built-in\"\n{}\n", self.settings);
        for opcode in self.dear.0 {
            self.dear.1.iter().try_for_each(|ty| writeln!(text, "[{opcode}.{ty}]\nlatency = 100\nthroughput = 100"))?;
        }
        let path = output(&format!("{}.toml", self.rule))?;
        fs::write(&path, text)?;
        Ok(path)
    }
}
