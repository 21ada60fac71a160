//! Measures minicc beside LLVM. Tables go to standard output as Markdown, and progress to standard error.

mod programs;
mod statistics;
mod table;
mod usage;

use std::fs;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

/// Measures minicc beside LLVM. Without a subcommand, runs `programs`.
#[derive(Parser)]
#[command(args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    benchmark: Option<Benchmark>,
    #[command(flatten)]
    programs: programs::Options,
}

#[derive(Subcommand)]
enum Benchmark {
    /// Compile time, memory, run time and code size of the real programs
    Programs(programs::Options),
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    match arguments.benchmark.unwrap_or(Benchmark::Programs(arguments.programs)) {
        Benchmark::Programs(options) => programs::run(&options),
    }
}

fn cpu_name() -> Result<String> {
    let info = fs::read_to_string("/proc/cpuinfo")?;
    let name = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    Ok(name.context("/proc/cpuinfo names no CPU")?.1.trim().into())
}
