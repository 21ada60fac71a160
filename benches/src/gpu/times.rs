//! How long each kernel runs on this machine's GPU, compiled by llc, nvcc and minicc.

use std::fs;

use anyhow::{Context, Result, ensure};
use clap::Args;
use runtime_tests::gpu::{self, Architecture, Device, Kernel, Launch};
use runtime_tests::{Run, Tool, in_scratch_folder};

use crate::Subject;
use crate::table::Table;

/// The tests' launch, with so many times its data and so many blocks that the GPU is full.
const SCALE: u32 = 1024;
const BLOCKS: u32 = 2048;
/// These give each block a fixed part of the data, and so keep the tests' launch.
const UNSCALED: [&str; 2] = ["matmul", "stencil"];
const ROUNDS: usize = 15;

#[derive(Args)]
pub struct Options {
    /// A glob pattern for the kernels in runtime-tests/gpu-kernels
    #[arg(default_value = "*")]
    kernels: String,
    #[command(flatten)]
    subject: Subject,
}

pub fn run(options: &Options) -> Result<()> {
    let gpu = Device::gpu()?;
    let (minicc, architecture) = (options.subject.binary()?, Architecture(gpu.capability));
    let columns = ["llc", "minicc"].into_iter().chain(Tool::Nvcc.is_installed().then_some("nvcc"));
    let mut table = Table::new("Nanoseconds", columns.map(String::from).collect());
    for kernel in Kernel::matching(&options.kernels)? {
        let module = kernel.module("-O2", architecture)?;
        let mut texts = vec![
            gpu::compile_with_llc(&module, architecture)?,
            gpu::compile_with_minicc(&minicc, &module, &[format!("-mcpu={architecture}")])?,
        ];
        if Tool::Nvcc.is_installed() {
            texts.push(compile_with_nvcc(&kernel, architecture)?);
        }
        let launch = match UNSCALED.contains(&&*kernel.name) {
            true => gpu::benchmark_launch(1),
            false => Launch { blocks: [BLOCKS, 1, 1], ..gpu::benchmark_launch(SCALE) },
        };
        let rounds: Result<Vec<_>> = (0..ROUNDS).map(|_| time_round(&texts, &launch, Device::Gpu(gpu))).collect();
        table.add(&kernel.name, &rounds.with_context(|| kernel.name.clone())?);
    }
    println!("{} ({architecture})\n\n{table}", gpu.name);
    Ok(())
}

/// nvcc hangs when its output is a pipe, so it gets a file.
fn compile_with_nvcc(kernel: &Kernel, architecture: Architecture) -> Result<String> {
    in_scratch_folder(|folder| {
        let (flags, output) = (["-ptx", &format!("-arch={architecture}"), "-o"], folder.join("kernel.ptx"));
        Tool::Nvcc.command().args(flags).arg(&output).arg(kernel.source()).succeed()?;
        Ok(fs::read_to_string(output)?)
    })
}

/// All builds must compute the same.
fn time_round(texts: &[String], launch: &Launch, device: Device) -> Result<Vec<f64>> {
    let outcomes = texts.iter().map(|ptx| device.run(ptx, launch)).collect::<Result<Vec<_>>>()?;
    ensure!(outcomes.iter().all(|outcome| outcome.buffers == outcomes[0].buffers), "the results differ");
    outcomes.iter().map(|outcome| Ok(outcome.time.context("the device has no clock")?.as_nanos() as f64)).collect()
}
