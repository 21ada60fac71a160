//! minicc's objects among gcc's: the system's unwinder walks their frames, and the dynamic loader loads them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use runtime_tests::{Cpu, Run, Tool, Via, in_scratch_folder, run_trials, trial};

/// Builds and runs a test in a folder, with minicc at the given level.
type Test = fn(Cpu, Via, &str, &Path) -> Result<()>;

fn main() {
    let tests: [(&str, Test); _] = [
        ("unwind-from-calls", |cpu, via, level, folder| unwinds("calls", cpu, via, level, folder)),
        ("unwind-from-every-instruction", |cpu, via, level, folder| unwinds("instructions", cpu, via, level, folder)),
        ("shared-library", loads_as_shared_library),
        ("conventions", agrees_with_clang_on_conventions),
        ("inline-assembly", runs_inline_assembly),
    ];
    let mut trials = Vec::new();
    for (name, test) in tests {
        for (cpu, via) in Cpu::ALL.into_iter().flat_map(|cpu| Via::ALL.map(|via| (cpu, via))) {
            for level in ["-O0", "-O2"] {
                let test = move || in_scratch_folder(|folder| test(cpu, via, level, folder));
                trials.push(trial(format!("{name}/{cpu}/{via}{level}"), &cpu.tools_and(&[Tool::Clang]), test));
            }
        }
    }
    run_trials(trials)
}

fn unwinds(from: &str, cpu: Cpu, via: Via, level: &str, folder: &Path) -> Result<()> {
    let frames = via.compile(cpu, &cpu.emit_ir(&source("frames.c"), &["-O2"], folder)?, &[level], folder)?;
    let walker = cpu.compile_with_gcc(&source("walker.c"), folder)?;
    cpu.link([walker, frames], &folder.join("program"))?.arg(from).succeed().map(drop)
}

fn loads_as_shared_library(cpu: Cpu, via: Via, level: &str, folder: &Path) -> Result<()> {
    let module = cpu.emit_ir(&source("library.c"), &["-O2", "-fPIC", "-fsemantic-interposition"], folder)?;
    let library = folder.join("library.so");
    cpu.link([via.compile(cpu, &module, &[level], folder)?, "-shared".into(), "-Wl,-z,text".into()], &library)?;

    let host = [cpu.compile_with_gcc(&source("host.c"), folder)?, "-rdynamic".into(), "-ldl".into()];
    let finished = cpu.link(host, &folder.join("host"))?.arg(library).finish()?;
    finished.expect_status(0)?.expect_stdout("loaded\nused\nunloaded\n").map(drop)
}

/// From objects minicc builds the callees, and from assembly their callers. clang builds the other side.
fn agrees_with_clang_on_conventions(cpu: Cpu, via: Via, level: &str, folder: &Path) -> Result<()> {
    let [ours, theirs] = if via == Via::Object { ["-DCALLEES", "-DCALLERS"] } else { ["-DCALLERS", "-DCALLEES"] };
    let ours = via.compile(cpu, &cpu.emit_ir(&source("conventions.c"), &["-O2", ours], folder)?, &[level], folder)?;
    let (mut clang, reference) = (Tool::Clang.command(), folder.join("reference.o"));
    clang.arg(cpu.clang_target()).args(["-O2", "-c", theirs]).arg(source("conventions.c"));
    clang.arg("-o").arg(&reference).succeed()?;
    cpu.link([ours, reference], &folder.join("program"))?.succeed().map(drop)
}

/// Objects come from clang's optimized IR, and assembly from its plain IR.
fn runs_inline_assembly(cpu: Cpu, via: Via, level: &str, folder: &Path) -> Result<()> {
    let module = cpu.emit_ir(&source("assembly.c"), &[if via == Via::Object { "-O2" } else { "-O0" }], folder)?;
    cpu.link([via.compile(cpu, &module, &[level], folder)?], &folder.join("program"))?.succeed().map(drop)
}

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/linking").join(name)
}
