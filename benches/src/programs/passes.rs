//! What each pass of the optimizer buys and costs: the real programs from naive IR, with that one pass turned off.

use anyhow::Result;
use clap::Args;

use super::build::Contender;
use super::compilers::Compiler;
use super::{Common, Results};
use crate::cpu_name;
use crate::statistics::geometric_mean;
use crate::table::markdown_row;

#[derive(Args)]
pub struct Options {
    /// Turn off only these passes, or any others that `--list-rules` names
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    passes: Vec<String>,

    #[command(flatten)]
    common: Common,
}

pub fn run(Options { passes, common }: &Options) -> Result<()> {
    let (programs, all) = (common.chosen_programs()?, Contender::new(Compiler::MiniccNaive, &common.subject.binary()?));
    let contenders: Vec<_> = match passes.is_empty() {
        true => ir::canon::optional_passes().map(|(pass, _)| all.without(pass)).collect(),
        false => passes.iter().map(|pass| all.without(pass)).collect(),
    };
    let results = Results::measure([vec![all], contenders].concat(), &programs, common)?;

    let measure = if common.running.count { "Executed instructions" } else { "Run time" };
    println!("{}. {measure} of each program, and three means, over those with every pass.\n", cpu_name()?);
    let heads = programs.iter().map(|program| program.name.as_str()).chain(["Mean", "Compile time", "Code size"]);
    print!("{}{}", markdown_row("With", heads.clone()), markdown_row("---", heads.map(|_| "---:")));
    let names = results.contenders[1..].iter().map(|contender| contender.name.as_str());
    for (column, name) in (1..).zip(names.chain((!common.running.count).then_some("a copy"))) {
        let tables = [&results.run_time, &results.compile_time, &results.size];
        let tables = &tables[..if column < results.contenders.len() { 3 } else { 1 }];
        let means = tables.iter().map(|table| geometric_mean(table.ratios(column)));
        let cells = results.run_time.ratios(column).map(Some).chain(means);
        print!("{}", markdown_row(name, cells.map(|cell| cell.map_or(String::new(), |ratio| format!("{ratio:.3}")))));
    }
    Ok(())
}
