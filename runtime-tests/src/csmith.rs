//! Random C programs from Csmith, which must print the checksum that gcc's build prints.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::generate::Seed;
use crate::{Cpu, Ir, Route, Run, Tool, Via, cached, in_scratch_folder};

const FLAGS: [&str; 2] = ["-w", "-I/usr/include/csmith"];
const KINDS: [Ir; 2] = [Ir::Optimized, Ir::Naive];

/// The most functions of a program, by turns. The last is Csmith's default; smaller programs are quicker to make and to read.
const SIZES: [u8; 4] = [2, 3, 4, 10];

/// Some programs never end, and most others take a millisecond.
const REFERENCE_LIMIT: Duration = Duration::from_millis(500);
const LIMIT: Duration = Duration::from_secs(60);

/// The file that holds what gcc's build prints, if that ends.
const EXPECTED: &str = "expected";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Agrees,
    /// gcc's build did not end in time, so there is nothing to compare with.
    Skipped,
}

/// Compiles the program from optimized and from naive IR, each at `-O0` and `-O2`. `flags` are for minicc.
pub fn check(seed: Seed, cpu: Cpu, flags: &[&str]) -> Result<Outcome> {
    // The other tools take ten times as long as minicc, so a second run of a seed is quick.
    let program = cached(&format!("csmith/{cpu}-{seed}"), (FLAGS, SIZES), |folder| prepare(seed, cpu, folder))?;
    let Ok(expected) = fs::read_to_string(program.join(EXPECTED)) else { return Ok(Outcome::Skipped) };

    let route = if cpu == Cpu::HOST { Route::Jit } else { Route::Linked(Via::Object) };
    for ir in KINDS {
        let module = [program.join(format!("{ir}.ll"))];
        for level in ["-O0", "-O2"] {
            in_scratch_folder(|folder| {
                let mut command = route.prepare(cpu, &module, &[flags, &[level]].concat(), folder)?;
                command.finish_within(LIMIT)?.expect_status(0)?.expect_stdout(&expected)
            })
            .with_context(|| format!("Csmith's seed {seed} on {cpu}, from {ir} IR at {level}"))?;
        }
    }
    Ok(Outcome::Agrees)
}

/// Fills `folder` with the program's source and, if it ends, its output and its IR of each kind.
fn prepare(seed: Seed, cpu: Cpu, folder: &Path) -> Result<()> {
    let source = folder.join("random.c");
    let size = SIZES[seed as usize % SIZES.len()];
    let options = ["--seed", &seed.to_string(), "--max-funcs", &size.to_string(), "-o"];
    // It leaves a file of its own where it runs.
    Tool::Csmith.command().current_dir(folder).args(options).arg(&source).succeed()?;

    // At `-O0` gcc takes longer, since it compiles the unused functions of Csmith's header.
    let inputs = FLAGS.into_iter().chain(["-O1"]).map(Path::new).chain([&*source]);
    let Ok(reference) = cpu.link(inputs, &folder.join("reference"))?.finish_within(REFERENCE_LIMIT) else {
        return Ok(());
    };
    fs::write(folder.join(EXPECTED), reference.expect_status(0)?.stdout)?;
    for ir in KINDS {
        let module = cpu.emit_ir(&source, &[ir.flags(), &FLAGS].concat(), folder)?;
        fs::rename(module, folder.join(format!("{ir}.ll")))?;
    }
    Ok(())
}
