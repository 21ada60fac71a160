//! How often each rule fires on the real programs, and how they run without it.

use std::path::Path;

use anyhow::Result;
use runtime_tests::{FrontEnd, Program};

use super::build::{Build, Compiler};
use super::race;
use crate::cpu_name;
use crate::decisions::{Decisions, RULES};
use crate::table::{Table, markdown_row};

pub fn run(programs: &[Program], minicc: &Path, runs: usize) -> Result<()> {
    let columns = ["all rules".to_owned()].into_iter().chain(RULES.map(|rule| format!("no {rule}")));
    let mut run_time = Table::new("Run time, ms", columns.chain(["copy".into()]).collect());
    let mut firings = markdown_row("Taken of offered", RULES) + &markdown_row("---", RULES.map(|_| "---:"));
    for program in programs {
        eprintln!("measuring {}", program.name);
        let modules = program.modules(FrontEnd::OPTIMIZED)?;
        let tallies = Decisions::of(minicc, &[], &modules).map(|decisions| RULES.map(|rule| decisions.by(rule)))?;
        firings += &markdown_row(
            &program.name,
            tallies.map(|tally| format!("{} of {}", tally.taken, tally.taken + tally.declined)),
        );

        let rules = [None].into_iter().chain(RULES.map(Some));
        let builds =
            rules.map(|rule| Build::new(Compiler::MiniccO2, rule, minicc, &modules)).collect::<Result<Vec<_>>>()?;
        builds.iter().try_for_each(Build::bring_up_to_date)?;
        run_time.add(&program.name, &race(program, &builds, runs)?);
    }
    print!(
        "{}. A ratio below 1 says that the program is faster without the rule.\n\n{firings}\n{run_time}",
        cpu_name()?
    );
    Ok(())
}
