//! The real programs must print what clang's own build prints, from every kind of IR and by every route.

use std::fs;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use runtime_tests::{Cpu, Ir, Program, Route, Run, Tool, Via};
use runtime_tests::{in_scratch_folder, output_for, passes_llvm_verifier, run_trials, trial};

const OBJECT: Route = Route::Linked(Via::Object);
const ASSEMBLY: Route = Route::Linked(Via::Assembly);

/// The routes part only after code generation, so each kind of IR need not take all of them.
const BUILDS: [(Cpu, Ir, Route, &str); 11] = [
    (Cpu::X86_64, Ir::Optimized, OBJECT, "-O2"),
    (Cpu::X86_64, Ir::Optimized, ASSEMBLY, "-O2"),
    (Cpu::X86_64, Ir::Optimized, OBJECT, "-O0"),
    (Cpu::X86_64, Ir::Unoptimized, Route::Jit, "-O2"),
    (Cpu::X86_64, Ir::Old, OBJECT, "-O2"),
    (Cpu::X86_64, Ir::Naive, OBJECT, "-O2"),
    (Cpu::AArch64, Ir::Optimized, OBJECT, "-O2"),
    (Cpu::AArch64, Ir::Optimized, ASSEMBLY, "-O2"),
    (Cpu::AArch64, Ir::Unoptimized, OBJECT, "-O2"),
    (Cpu::AArch64, Ir::Unoptimized, ASSEMBLY, "-O0"),
    (Cpu::AArch64, Ir::Naive, OBJECT, "-O2"),
];

/// These take longer than all others together, so most of their builds wait for `--include-ignored`.
const LARGE: [&str; 2] = ["sqlite", "zstd"];
const BUILDS_OF_LARGE: [(Cpu, Ir, Route, &str); 3] = [
    (Cpu::X86_64, Ir::Optimized, OBJECT, "-O2"),
    (Cpu::X86_64, Ir::Naive, OBJECT, "-O2"),
    (Cpu::AArch64, Ir::Optimized, OBJECT, "-O2"),
];

fn main() -> Result<()> {
    let programs = Program::all()?;
    // Programs vary fastest, so that tests running side by side seldom wait for the same cache entry.
    let is_large = |program: &Program| LARGE.contains(&program.name.as_str());
    let mut trials = Vec::new();
    for build in BUILDS {
        let is_optional = |program| is_large(program) && !BUILDS_OF_LARGE.contains(&build);
        trials.extend(programs.iter().map(|it| prints_as_clang(it.clone(), build).with_ignored_flag(is_optional(it))));
    }
    trials.extend(programs.iter().map(|it| stays_valid_for_llvm(it.clone()).with_ignored_flag(is_large(it))));
    run_trials(trials)
}

fn prints_as_clang(program: Program, (cpu, ir, route, level): (Cpu, Ir, Route, &'static str)) -> Trial {
    let name = format!("{}/{cpu}/{ir}/{route}{level}", program.name);
    trial(name, &cpu.tools_and(&[Tool::Clang, ir.clang()]), move || {
        let (modules, expected) = (program.modules(cpu, ir)?, program.expected_output(cpu)?);
        in_scratch_folder(|folder| {
            let mut command = route.prepare(cpu, &modules, &[level, "-j2"], folder)?;
            command.finish()?.expect_status(0)?.expect_stdout(&expected)?;

            // Naive IR gives work to every stage that runs in parallel.
            for module in modules.iter().filter(|_| (cpu, ir) == (Cpu::HOST, Ir::Naive)) {
                let in_parallel = fs::read(output_for(module, "o", folder))?;
                let alone = fs::read(Via::Object.compile(cpu, module, &[level, "-j1"], folder)?)?;
                ensure!(alone == in_parallel, "{} differs between -j1 and -j2", module.display());
            }
            Ok(())
        })
    })
}

fn stays_valid_for_llvm(program: Program) -> Trial {
    trial(format!("{}/emit-ir", program.name), &[Tool::Clang, Tool::Opt], move || {
        let modules = program.modules(Cpu::HOST, Ir::Naive)?;
        in_scratch_folder(|folder| modules.iter().try_for_each(|module| passes_llvm_verifier(module, folder)))
    })
}
