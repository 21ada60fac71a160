//! Random C programs from Csmith, which must print the checksum that gcc's build prints.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::generate::Seed;
use crate::{Cpu, Ir, Route, Run, Tool, Via, in_scratch_folder};

const FLAGS: [&str; 2] = ["-w", "-I/usr/include/csmith"];

/// Some programs never end, and most others take a millisecond.
const REFERENCE_LIMIT: Duration = Duration::from_secs(1);
const LIMIT: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Agrees,
    /// gcc's build did not end in time, so there is nothing to compare with.
    Skipped,
}

/// Compiles the program from optimized and from naive IR, each at `-O0` and `-O2`. `flags` are for minicc.
pub fn check(seed: Seed, cpu: Cpu, flags: &[&str]) -> Result<Outcome> {
    in_scratch_folder(|folder| check_in(folder, seed, cpu, flags))
        .with_context(|| format!("Csmith's seed {seed} on {cpu}"))
}

fn check_in(folder: &Path, seed: Seed, cpu: Cpu, flags: &[&str]) -> Result<Outcome> {
    let source = folder.join("random.c");
    // It leaves a file of its own where it runs.
    Tool::Csmith.command().current_dir(folder).args(["--seed", &seed.to_string(), "-o"]).arg(&source).succeed()?;
    let inputs = FLAGS.map(Path::new).into_iter().chain([&*source]);
    let Ok(reference) = cpu.link(inputs, &folder.join("reference"))?.finish_within(REFERENCE_LIMIT) else {
        return Ok(Outcome::Skipped);
    };
    let expected = reference.expect_status(0)?.stdout;

    for ir in [Ir::Optimized, Ir::Naive] {
        let module = [cpu.emit_ir(&source, &[ir.flags(), &FLAGS].concat(), folder)?];
        for level in ["-O0", "-O2"] {
            let run = || {
                let mut program =
                    Route::Linked(Via::Object).prepare(cpu, &module, &[flags, &[level]].concat(), folder)?;
                program.finish_within(LIMIT)?.expect_status(0)?.expect_stdout(&expected)
            };
            run().with_context(|| format!("{ir} IR at {level}"))?;
        }
    }
    Ok(Outcome::Agrees)
}
