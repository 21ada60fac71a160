//! Random C signatures must carry every argument and result between minicc's code and gcc's, both ways.
//!
//! `MINICC_SIGNATURE_BATCHES` raises the number of batches for a longer run.

mod source;
mod types;

use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result};
use runtime_tests::{Cpu, Run, Tool, Via, in_scratch_folder, run_trials, trial};

use self::source::Batch;

const BATCHES: u64 = 8;
const SIGNATURES_PER_BATCH: usize = 40;

fn main() -> Result<()> {
    let batches = env::var("MINICC_SIGNATURE_BATCHES").map_or(Ok(BATCHES), |count| count.parse())?;
    let batch = |cpu: Cpu, seed| {
        trial(format!("{cpu}/seed-{seed}"), &cpu.tools_and(&[Tool::Clang]), move || {
            in_scratch_folder(|folder| check(cpu, seed, folder))
        })
    };
    run_trials((0..batches).flat_map(|seed| Cpu::ALL.map(|cpu| batch(cpu, seed))).collect())
}

fn check(cpu: Cpu, seed: u64, folder: &Path) -> Result<()> {
    let batch = Batch::generate(seed, SIGNATURES_PER_BATCH);
    let write = |name, text: &str| {
        let path = folder.join(name);
        fs::write(&path, text).map(|()| path)
    };
    write("support.h", include_str!("support.h"))?;
    write("signatures.h", &batch.header)?;
    let (callers, callees) = (write("callers.c", &batch.callers)?, write("callees.c", &batch.callees)?);
    let support = cpu.compile_with_gcc(&write("support.c", include_str!("support.c"))?, folder)?;

    for (ours, theirs) in [(&callers, &callees), (&callees, &callers)] {
        let theirs = cpu.compile_with_gcc(theirs, folder)?;
        for level in ["-O0", "-O2"] {
            let module = cpu.emit_ir(ours, &[level, "-w"], folder)?;
            let object = Via::Object.compile(cpu, &module, &[level], folder)?;
            let outcome = cpu.link([&object, &theirs, &support], &folder.join("program"))?.finish()?.expect_status(0);
            outcome
                .and_then(|finished| finished.expect_stdout(&format!("{} checks\n", batch.checks)))
                .with_context(|| format!("{} through minicc {level}", ours.display()))?;
        }
    }
    Ok(())
}
