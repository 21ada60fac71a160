//! PTX must pass `ptxas` and compute the right results, in the emulator and on the GPU if there is one.
//!
//! llc's PTX for the same kernels takes the same test, which checks the emulator and the expectations.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result, anyhow, bail, ensure};
use ir::{BinOp, Diagnostic, Loc, Op, Type, UnOp};
use libtest_mimic::Trial;
use runtime_tests::differential::{Campaign, Subject};
use runtime_tests::generate::Dialect;
use runtime_tests::gpu::{self, Architecture, Argument, Device, Effort, Kernel, Launch, Outcome, Pairs};
use runtime_tests::{Finished, Run, Tool, in_scratch_folder, minicc, run_trials, target_dir, trial};
use targets::{Compiler, Processor};

/// PTX for it is valid for every later one.
const ARCHITECTURE: Architecture = Architecture::AMPERE;
const GENERATED_PROGRAMS: u64 = 200;

/// As `features/expect.h` has them: the threads of a launch, and the room that each has for its checks.
const FEATURE_THREADS: usize = 2 * 64;
const CHECKS_PER_THREAD: usize = 64;

fn main() -> Result<()> {
    let mut trials = vec![
        trial("generated", &[Tool::Ptxas], generated_programs_agree),
        trial("calibration/probes", &[Tool::Ptxas], calibration_counts_emulated_steps),
        trial("calibration/command", &[], calibration_needs_a_driver),
    ];
    for kernel in Kernel::matching("**/*")? {
        trials.extend(Build::all_for(&kernel).into_iter().map(|build| runs_right(kernel.clone(), build)));
    }
    run_trials(trials)
}

/// A way from CUDA source to PTX.
#[derive(Clone, Copy)]
struct Build {
    clang_level: &'static str,
    /// minicc's level and setting, or else llc compiles.
    minicc: Option<(&'static str, Pairs)>,
}

impl Build {
    fn all_for(kernel: &Kernel) -> Vec<Self> {
        let settings = ["-O0", "-O2"].into_iter().flat_map(|level| Pairs::SETTINGS.map(|pairs| Some((level, pairs))));
        let mut builds: Vec<_> = settings.chain([None]).map(|minicc| Self { clang_level: "-O2", minicc }).collect();
        // There, a carry chain is spread over calls unless clang inlines them.
        if !kernel.name.starts_with("ideal/") {
            builds.push(Self { clang_level: "-O0", minicc: Some(("-O2", Pairs::Auto)) });
        }
        builds
    }

    fn name(self) -> String {
        let back_end = self.minicc.map_or("llc".into(), |(level, pairs)| format!("minicc{level}{pairs}"));
        format!("clang{}/{back_end}", self.clang_level)
    }

    fn ptx(self, kernel: &Kernel) -> Result<String> {
        let module = kernel.module(self.clang_level, ARCHITECTURE)?;
        match self.minicc {
            Some((level, pairs)) => gpu::compile_with_minicc(minicc(), &module, &[level, &pairs.to_string()]),
            None => gpu::compile_with_llc(&module, ARCHITECTURE),
        }
    }
}

fn runs_right(kernel: Kernel, build: Build) -> Trial {
    let tools = [Tool::Clang, Tool::Gxx, if build.minicc.is_some() { Tool::Ptxas } else { Tool::Llc }];
    trial(format!("{}/{}", kernel.name, build.name()), &tools, move || {
        let ptx = build.ptx(&kernel)?;
        in_scratch_folder(|folder| {
            fs::write(folder.join("module.ptx"), &ptx)?;
            for architecture in Architecture::TESTED.into_iter().filter(|_| build.minicc.is_some()) {
                gpu::assemble(&ptx, architecture, Effort::Least, folder)?;
            }
            let check = if kernel.name.starts_with("features/") { meets_expectations } else { gives_host_checksum };
            let devices = Device::all_for(ARCHITECTURE)?;
            devices
                .into_iter()
                .try_for_each(|device| check(&kernel, &ptx, device).with_context(|| format!("on {device}")))
        })
    })
}

/// A kernel in `ideal/` computes what its namesake does.
fn gives_host_checksum(kernel: &Kernel, ptx: &str, device: Device) -> Result<()> {
    let expected = Kernel { name: kernel.name.trim_start_matches("ideal/").into() }.host_checksum()?;
    let actual = gpu::checksum(&device.run(ptx, &gpu::benchmark_launch(1))?.buffers[1]);
    ensure!(actual == expected, "the checksum is {actual}, and the host's is {expected}");
    Ok(())
}

/// Some thread reaches each `EXPECT`, none finds it false, and the kernel prints its `// PRINTS:` lines.
fn meets_expectations(kernel: &Kernel, ptx: &str, device: Device) -> Result<()> {
    let Outcome { buffers, printed, .. } = device.run(ptx, &feature_launch())?;
    let words: Vec<u64> = buffers[0].as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect();
    let mut reached = BTreeSet::new();
    for (index, &[line, actual, expected]) in words.as_chunks().0.iter().enumerate() {
        let thread = index / CHECKS_PER_THREAD;
        ensure!(actual == expected, "line {line}, thread {thread}: {actual:#x} is not {expected:#x}");
        reached.insert(line);
    }

    let source = fs::read_to_string(kernel.source())?;
    for (number, line) in (1..).zip(source.lines()) {
        ensure!(!line.contains("EXPECT") || reached.contains(&number), "no thread reaches line {number}");
    }
    let lines = source.lines().filter_map(|line| line.trim().strip_prefix("// PRINTS: "));
    let expected: String = lines.flat_map(|line| [line, "\n"]).collect();
    ensure!(printed.as_ref().is_none_or(|printed| *printed == expected), "the kernel prints {printed:?}");
    Ok(())
}

fn feature_launch() -> Launch {
    let records = Argument::Buffer(vec![0; FEATURE_THREADS * CHECKS_PER_THREAD * size_of::<[u64; 3]>()]);
    let table = Argument::Buffer((0..=255).collect());
    let numbers =
        [[0xfd, 0, 0x34, 0x12, 7, 0, 0, 0], 1.5_f64.to_le_bytes(), 1_u64.to_le_bytes(), u64::MAX.to_le_bytes()];
    let arguments = vec![records, table, Argument::Value(numbers.concat())];
    Launch { kernel: "kernel".into(), blocks: [1, 2, 1], threads: [16, 2, 2], shared_bytes: 256, arguments }
}

fn generated_programs_agree() -> Result<()> {
    let campaign =
        Campaign { subjects: Subject::ptx(&[]), dialect: Dialect::Gpu, max_failures: 1, counts_forms: false };
    let report = campaign.run(0..GENERATED_PROGRAMS)?;
    if let Some(failure) = report.failures.first() {
        bail!("{failure}\nsaved as {}", failure.save(&target_dir().join("soak"))?.display());
    }
    ensure!(report.agreeing == GENERATED_PROGRAMS, "only {} programs ran", report.agreeing);
    Ok(())
}

/// The emulator's clock ticks once an instruction. So what is one PTX instruction must be measured as one cycle.
fn calibration_counts_emulated_steps() -> Result<()> {
    let run = |ptx: &str, launch: &Launch| {
        let assembled = in_scratch_folder(|folder| gpu::assemble(ptx, Architecture::HOPPER, Effort::Least, folder));
        let outcome = assembled.and_then(|_| Device::Emulator.run(ptx, launch));
        outcome.map_err(|error| Diagnostic::new(Loc::UNKNOWN, format!("{error:#}")))
    };
    let compiler = Compiler { processor: Processor::Ptx(Default::default()), ..Compiler::default() };
    let table = targets::cycles::calibrate_gpu(&compiler, "the emulator", &run);
    let table = table.map_err(|error| anyhow!("{}", error.message))?;

    let figures = |op, ty| table.get(op, ty).map(|cost| (cost.timing.latency, cost.timing.throughput));
    for (op, ty) in
        [(Op::Binary(BinOp::UDiv), Type::I64), (Op::Binary(BinOp::FDiv), Type::F32), (Op::Select, Type::I64)]
    {
        ensure!(figures(op, ty) == Some((1.0, 1.0)), "{op} on {ty} takes {:?}", figures(op, ty));
    }
    // PTX has no one instruction for it.
    let trailing_zeros = figures(Op::Unary(UnOp::Cttz), Type::I64);
    ensure!(
        trailing_zeros.is_some_and(|(latency, _)| (2.0..=4.0).contains(&latency)),
        "cttz on i64 takes {trailing_zeros:?}"
    );
    Ok(())
}

fn calibration_needs_a_driver() -> Result<()> {
    let finished = Command::new(minicc()).args(["--calibrate", "-march=nvptx64"]).finish()?;
    let (status, text) = match Device::gpu() {
        Ok(gpu) => (0, format!("measured-on = \"{}", gpu.name)),
        Err(_) => (1, "CUDA driver".into()),
    };
    let Finished { stdout, stderr, .. } = finished.expect_status(status)?;
    ensure!(stdout.contains(&text) || stderr.contains(&text), "it prints {stdout}{stderr}");
    Ok(())
}
