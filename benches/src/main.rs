//! Measures minicc beside LLVM. Tables go to standard output as Markdown, and progress to standard error.

mod decisions;
mod gpu;
mod growth;
mod harness;
mod kernels;
mod latency;
mod mca;
mod model;
mod neoverse;
mod programs;
mod rules;
mod statistics;
mod table;
mod threads;
mod usage;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, Parser, Subcommand};
use runtime_tests::{Profile, build_minicc};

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
    /// What each pass of the optimizer buys in run time, and costs in compile time
    Passes(programs::passes::Options),
    /// Two threads against one on SQLite
    Threads(threads::Options),
    /// Compile time and memory on inputs of one shape, at two sizes
    Growth(growth::Options),
    /// A small function from text to callable code, in this process
    Latency(latency::Options),
    /// The kernels' loops for AArch64 in llvm-mca's model, compiled by minicc and by llc
    Neoverse(neoverse::Options),
    /// Cycles of small kernels, compiled by minicc and by llc
    Kernels(kernels::Options),
    /// Predicted against measured cycles, beside llvm-mca
    Model(model::Options),
    /// Each rule's decisions against their opposites
    Rules(rules::Options),
    /// Machine instructions and registers of the GPU kernels, compiled by minicc and by llc
    Gpu(gpu::sass::Options),
    /// Prints a PTX cost table, modelled from the machine instructions that ptxas emits for each operation
    GpuCosts(gpu::costs::Options),
    /// Run times of the GPU kernels on this machine's GPU, compiled by minicc, llc and nvcc
    GpuTimes(gpu::times::Options),
}

/// The compiler to be measured.
#[derive(Args)]
struct Subject {
    /// Measure this binary instead of building the workspace's
    #[arg(long, value_name = "FILE")]
    minicc: Option<PathBuf>,
}

impl Subject {
    fn binary(&self) -> Result<PathBuf> {
        self.minicc.clone().map_or_else(|| build_minicc(Profile::Release), Ok)
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    match arguments.benchmark.unwrap_or(Benchmark::Programs(arguments.programs)) {
        Benchmark::Programs(options) => programs::run(&options),
        Benchmark::Passes(options) => programs::passes::run(&options),
        Benchmark::Threads(options) => threads::run(&options),
        Benchmark::Growth(options) => growth::run(&options),
        Benchmark::Latency(options) => latency::run(&options),
        Benchmark::Neoverse(options) => neoverse::run(&options),
        Benchmark::Kernels(options) => kernels::run(&options),
        Benchmark::Model(options) => model::run(&options),
        Benchmark::Rules(options) => rules::run(&options),
        Benchmark::Gpu(options) => gpu::sass::run(&options),
        Benchmark::GpuCosts(options) => gpu::costs::run(&options),
        Benchmark::GpuTimes(options) => gpu::times::run(&options),
    }
}

fn cpu_name() -> Result<String> {
    let info = fs::read_to_string("/proc/cpuinfo")?;
    let name = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    Ok(name.context("/proc/cpuinfo names no CPU")?.1.trim().into())
}
