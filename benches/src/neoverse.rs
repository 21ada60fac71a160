//! Compiles each kernel for AArch64 with llc and with minicc, and asks llvm-mca about the two loops. Nothing runs.

use std::process::Command;

use anyhow::Result;
use clap::Args;
use runtime_tests::{Cpu, Run, Tool};

use crate::harness::{Kernel, output};
use crate::table::Table;
use crate::{Subject, mca};

#[derive(Args)]
pub struct Options {
    /// Take only these kernels
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    kernels: Vec<String>,

    /// The core whose model llvm-mca uses
    #[arg(long, default_value = "neoverse-n2")]
    mcpu: String,

    #[command(flatten)]
    subject: Subject,
}

pub fn run(options: &Options) -> Result<()> {
    let (minicc, model) = (options.subject.binary()?, format!("-mcpu={}", options.mcpu));
    let mut table = Table::new("Modelled cycles", ["llc-O2", "minicc-O2"].map(String::from).into());
    for kernel in Kernel::named("", &[&Cpu::AArch64.clang_target()], &options.kernels)? {
        let cycles = |name: &str, mut compiler: Command| {
            let assembly = compiler.args(["-O2", "-relocation-model=pic", "-o", "-"]).arg(&kernel.ir).succeed()?;
            std::fs::write(output(&format!("{}.{name}.aarch64.s", kernel.name))?, &assembly)?;
            mca::cycles(&assembly, "kernel", &["-mtriple=aarch64", &model])
        };
        let round = vec![cycles("llc", Tool::Llc.command())?, cycles("minicc", Command::new(&minicc))?];
        table.add(&kernel.name, &[round]);
    }
    print!("One iteration in llvm-mca's model of {}. The ratio to llc-O2 is in brackets.\n\n{table}", options.mcpu);
    Ok(())
}
