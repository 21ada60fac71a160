//! Compares many generated programs between the interpreter and compiled code, and reduces those that differ.

use std::ops::Range;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::{Result, bail};
use clap::{Parser, ValueEnum};
use rayon::prelude::*;
use runtime_tests::differential::{Campaign, Subject};
use runtime_tests::generate::{Dialect, Seed, generate};
use runtime_tests::{Cpu, csmith, target_dir};

#[derive(Parser)]
#[command(about = "Compares generated programs between minicc's interpreter and its compiled code")]
struct Arguments {
    /// What to compile for
    #[arg(long, value_enum, default_value_t = Target::X86_64, conflicts_with = "reference")]
    target: Target,
    /// How many programs to run
    #[arg(long, default_value_t = 100_000)]
    programs: u64,
    /// The seed of the first program; the others count up from it
    #[arg(long, default_value_t = 0)]
    seed: Seed,
    /// Stop after this many failures
    #[arg(long, default_value_t = 20)]
    max_failures: usize,
    /// How many of the failures to reduce
    #[arg(long, default_value_t = 3)]
    reduce: usize,
    /// Where failing programs go [default: target/soak]
    #[arg(long)]
    out: Option<PathBuf>,
    /// Do not count instruction forms, which takes a third compilation
    #[arg(long)]
    skip_forms: bool,
    /// Compile each program once, with minicc's default settings
    #[arg(long)]
    defaults_only: bool,
    /// Also interpret each program after every pass of the optimizer, which is otherwise done only for failures
    #[arg(long)]
    each_pass: bool,
    /// Run the programs with lli-22 instead, to check the generator and the interpreter
    #[arg(long)]
    reference: bool,
    /// Take C programs from Csmith instead, and compare with gcc
    #[arg(long, conflicts_with_all = ["reference", "print", "defaults_only"])]
    csmith: bool,
    /// Print the programs as one module instead of running them
    #[arg(long)]
    print: bool,
    /// More flags for minicc, such as -mcpu=native
    #[arg(last = true)]
    flags: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    /// Runs the programs with the JIT
    #[value(name = "x86_64")]
    X86_64,
    /// Links them, and runs them under QEMU
    Aarch64,
    /// Passes their PTX through ptxas, and runs it in the emulator and on the GPU if there is one
    Nvptx64,
}

fn main() -> Result<ExitCode> {
    let arguments = Arguments::parse();
    let seeds = arguments.seed..arguments.seed.saturating_add(arguments.programs);
    let dialect = match arguments.target {
        _ if arguments.reference => Dialect::Llvm,
        Target::X86_64 => Dialect::Minicc(Cpu::X86_64),
        Target::Aarch64 => Dialect::Minicc(Cpu::AArch64),
        Target::Nvptx64 => Dialect::Gpu,
    };
    if arguments.csmith {
        let Dialect::Minicc(cpu) = dialect else { bail!("Csmith's programs are for CPUs") };
        return Ok(soak_with_csmith(cpu, seeds, &arguments));
    }
    if arguments.print {
        print!("{}", ir::text::print(&generate(seeds, dialect)?));
        return Ok(ExitCode::SUCCESS);
    }

    let mut subjects = match dialect {
        Dialect::Llvm => vec![Subject::reference()],
        Dialect::Minicc(cpu) => Subject::both_levels(cpu, &arguments.flags),
        Dialect::Gpu => Subject::ptx(&arguments.flags),
    };
    if arguments.defaults_only {
        subjects.drain(..subjects.len() - 1);
    }
    if arguments.each_pass {
        subjects.insert(0, Subject::each_pass());
    }
    let campaign =
        Campaign { subjects, dialect, max_failures: arguments.max_failures, counts_forms: !arguments.skip_forms };
    let start = Instant::now();
    let mut report = campaign.run(seeds)?;
    let elapsed = start.elapsed();
    let forms: Vec<String> = match arguments.target {
        Target::Aarch64 => targets::aarch64::form_names().collect(),
        _ => targets::x86_64::form_names().collect(),
    };
    println!("{}\n", report.coverage.describe(forms.into_iter()));

    let folder = arguments.out.unwrap_or_else(|| target_dir().join("soak"));
    for (index, failure) in report.failures.iter_mut().enumerate() {
        println!("{failure}");
        if index < arguments.reduce {
            failure.reduce()?;
        }
        println!("    {}", failure.save(&folder)?.display());
    }
    let (agreeing, failing, size) = (report.agreeing, report.failures.len(), report.coverage.instruction_count());
    let functions = report.coverage.functions;
    println!(
        "{agreeing} programs agree and {failing} fail; {functions} functions and {size} instructions in {elapsed:.1?}"
    );
    Ok(if failing == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn soak_with_csmith(cpu: Cpu, seeds: Range<Seed>, arguments: &Arguments) -> ExitCode {
    let flags: Vec<_> = arguments.flags.iter().map(String::as_str).collect();
    let failures = AtomicUsize::new(0);
    let check = |seed| {
        let outcome = csmith::check(seed, cpu, &flags).inspect_err(|error| println!("{error:#}\n")).ok();
        failures.fetch_add(outcome.is_none().into(), Ordering::Relaxed);
        outcome
    };
    let seeds = seeds.take_while(|_| failures.load(Ordering::Relaxed) < arguments.max_failures);
    let outcomes: Vec<_> = seeds.par_bridge().filter_map(check).collect();
    let agreeing = outcomes.iter().filter(|&&outcome| outcome == csmith::Outcome::Agrees).count();
    let (failing, skipped) = (failures.into_inner(), outcomes.len() - agreeing);
    println!("{agreeing} programs agree and {failing} fail; {skipped} more do not end in time");
    if failing == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
