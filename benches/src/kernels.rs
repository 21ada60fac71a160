//! Compiles the same IR of each kernel with llc and with minicc, and compares their cycles.

use std::process::Command;

use anyhow::Result;
use clap::Args;
use runtime_tests::Tool;

use crate::harness::{Data, Effort, Harness, Kernel};
use crate::table::Table;
use crate::{Subject, cpu_name};

#[derive(Args)]
pub struct Options {
    /// Measure only these kernels
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    kernels: Vec<String>,

    /// Take the float loops instead, and let clang vectorize them
    #[arg(long)]
    vectorized: bool,

    #[command(flatten)]
    effort: Effort,

    #[command(flatten)]
    subject: Subject,

    /// More options for minicc
    #[arg(last = true, value_name = "OPTIONS")]
    flags: Vec<String>,
}

pub fn run(options: &Options) -> Result<()> {
    let kernels = match options.vectorized {
        true => Kernel::named("vectorized", &["-fvectorize", "-fslp-vectorize"], &options.kernels)?,
        false => Kernel::named("", &[], &options.kernels)?,
    };
    let (minicc, harness) = (options.subject.binary()?, Harness::new(options.effort)?);
    let mut table = Table::new("Cycles per KiB", ["llc-O2", "minicc-O2", "copy of llc-O2"].map(String::from).into());
    for kernel in &kernels {
        eprintln!("measuring {}", kernel.name);
        let reference = harness.build(kernel, "llc", &mut Tool::Llc.command())?;
        let own = harness.build(kernel, "minicc", Command::new(&minicc).args(&options.flags))?;
        table.add(&kernel.name, &harness.race(&[reference, own], Data::Random)?);
    }
    print!("{}. The ratio to llc-O2 is in brackets.\n\n{table}", cpu_name()?);
    Ok(())
}
