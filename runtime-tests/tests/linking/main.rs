//! minicc's objects among gcc's: the system's unwinder walks their frames, and the dynamic loader loads them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use runtime_tests::{Run, Tool, Via, compile_with_gcc, emit_ir, in_scratch_folder, link, run_trials, trial};

/// Builds and runs a test in a folder, with minicc at the given level.
type Test = fn(Via, &str, &Path) -> Result<()>;

fn main() {
    let tests: [(&str, Test); 3] = [
        ("unwind-from-calls", |via, level, folder| unwinds("calls", via, level, folder)),
        ("unwind-from-every-instruction", |via, level, folder| unwinds("instructions", via, level, folder)),
        ("shared-library", loads_as_shared_library),
    ];
    let mut trials = Vec::new();
    for (name, test) in tests {
        for via in Via::ALL {
            for level in ["-O0", "-O2"] {
                let test = move || in_scratch_folder(|folder| test(via, level, folder));
                trials.push(trial(format!("{name}/{via}{level}"), &[Tool::Clang, Tool::Gcc], test));
            }
        }
    }
    run_trials(trials)
}

fn unwinds(from: &str, via: Via, level: &str, folder: &Path) -> Result<()> {
    let frames = via.compile(&emit_ir(&source("frames.c"), &["-O2"], folder)?, &[level], folder)?;
    let walker = compile_with_gcc(&source("walker.c"), folder)?;
    link([walker, frames], &folder.join("program"))?.arg(from).succeed().map(drop)
}

fn loads_as_shared_library(via: Via, level: &str, folder: &Path) -> Result<()> {
    let module = emit_ir(&source("library.c"), &["-O2", "-fPIC", "-fsemantic-interposition"], folder)?;
    let library = folder.join("library.so");
    link([via.compile(&module, &[level], folder)?, "-shared".into(), "-Wl,-z,text".into()], &library)?;

    let host = [compile_with_gcc(&source("host.c"), folder)?, "-rdynamic".into(), "-ldl".into()];
    let finished = link(host, &folder.join("host"))?.arg(library).finish()?;
    finished.expect_status(0)?.expect_stdout("loaded\nused\nunloaded\n").map(drop)
}

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/linking").join(name)
}
