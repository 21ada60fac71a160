//! How often each rule fires on the real programs, and how they run without it.

use std::path::Path;

use anyhow::Result;
use runtime_tests::{Cpu, Ir, Program};

use super::build::{Build, Contender};
use super::compilers::Compiler;
use super::running::Running;
use crate::cpu_name;
use crate::decisions::{Decisions, RULES};
use crate::table::markdown_row;

pub fn run(programs: &[Program], minicc: &Path, running: Running) -> Result<()> {
    let all = Contender::new(Compiler::MiniccO2, minicc);
    let contenders: Vec<_> = [all.clone()].into_iter().chain(RULES.map(|rule| all.without(rule))).collect();
    let mut run_time = running.table(&contenders);
    let mut firings = markdown_row("Taken of offered", RULES) + &markdown_row("---", RULES.map(|_| "---:"));
    for program in programs {
        eprintln!("measuring {}", program.name);
        let modules = program.modules(Cpu::HOST, Ir::Optimized)?;
        let tallies = Decisions::of(minicc, &[], &modules).map(|decisions| RULES.map(|rule| decisions.by(rule)))?;
        firings += &markdown_row(
            &program.name,
            tallies.map(|tally| format!("{} of {}", tally.taken, tally.taken + tally.declined)),
        );

        let builds = contenders.iter().map(|contender| Build::new(contender, program)).collect::<Result<Vec<_>>>()?;
        builds.iter().try_for_each(Build::bring_up_to_date)?;
        run_time.add(&program.name, &running.race(program, &builds)?);
    }
    print!(
        "{}. A ratio below 1 says that the program is faster without the rule.\n\n{firings}\n{run_time}",
        cpu_name()?
    );
    Ok(())
}
