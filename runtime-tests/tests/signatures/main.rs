//! Random C signatures must carry every argument and result between minicc's code and gcc's, both ways.
//!
//! `MINICC_SIGNATURE_BATCHES` raises the number of batches for a longer run.

mod source;
mod types;

use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result};
use runtime_tests::{Run, Tool, Via, compile_with_gcc, emit_ir, in_scratch_folder, link, run_trials, trial};

use self::source::Batch;

const BATCHES: u64 = 10;
const SIGNATURES_PER_BATCH: usize = 40;

fn main() -> Result<()> {
    let batches = env::var("MINICC_SIGNATURE_BATCHES").map_or(Ok(BATCHES), |count| count.parse())?;
    let batch = |seed| {
        trial(format!("seed-{seed}"), &[Tool::Clang, Tool::Gcc], move || {
            in_scratch_folder(|folder| check(seed, folder))
        })
    };
    run_trials((0..batches).map(batch).collect())
}

fn check(seed: u64, folder: &Path) -> Result<()> {
    let batch = Batch::generate(seed, SIGNATURES_PER_BATCH);
    let write = |name, text: &str| {
        let path = folder.join(name);
        fs::write(&path, text).map(|()| path)
    };
    write("support.h", include_str!("support.h"))?;
    write("signatures.h", &batch.header)?;
    let (callers, callees) = (write("callers.c", &batch.callers)?, write("callees.c", &batch.callees)?);
    let support = compile_with_gcc(&write("support.c", include_str!("support.c"))?, folder)?;

    for (ours, theirs) in [(&callers, &callees), (&callees, &callers)] {
        let theirs = compile_with_gcc(theirs, folder)?;
        for level in ["-O0", "-O2"] {
            let module = emit_ir(ours, &[level, "-w"], folder)?;
            let object = Via::Object.compile(&module, &[level], folder)?;
            let outcome = link([&object, &theirs, &support], &folder.join("program"))?.finish()?.expect_status(0);
            outcome
                .and_then(|finished| finished.expect_stdout(&format!("{} checks\n", batch.checks)))
                .with_context(|| format!("{} through minicc {level}", ours.display()))?;
        }
    }
    Ok(())
}
