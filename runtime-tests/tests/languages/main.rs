//! C++ and Rust programs, which must print what their own compilers' builds print.

mod pressure;
mod rust;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use libtest_mimic::Trial;
use runtime_tests::{
    Cpu, Route, Run, Tool, Via, cached, in_scratch_folder, minicc, passes_llvm_verifier, run_trials, trial,
};

/// Overrides how many generated programs each CPU runs.
const SEEDS: &str = "MINICC_PRESSURE_SEEDS";
const DEFAULT_SEEDS: u64 = 2;

const OBJECT: Route = Route::Linked(Via::Object);
const ASSEMBLY: Route = Route::Linked(Via::Assembly);

/// What clang makes of a source.
#[derive(Clone, Copy, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Front {
    Unoptimized,
    Optimized,
    /// For an optimizer, but without LLVM's passes.
    Naive,
}

/// Each file's name and text.
type Sources = Vec<(&'static str, String)>;

fn main() {
    let seeds = std::env::var(SEEDS).map_or(DEFAULT_SEEDS, |count| count.parse().expect("a number of seeds"));
    let shapes = [
        ("shapes.h", include_str!("shapes.h")),
        ("shapes.cpp", include_str!("shapes.cpp")),
        ("main.cpp", include_str!("main.cpp")),
        ("cleanup.c", include_str!("cleanup.c")),
    ];
    let shapes: Sources = shapes.map(|(name, text)| (name, text.to_owned())).into();

    let mut trials = Vec::new();
    for cpu in Cpu::ALL {
        let mut builds = vec![
            (Front::Unoptimized, OBJECT, "-O0"),
            (Front::Optimized, OBJECT, "-O2"),
            (Front::Optimized, ASSEMBLY, "-O0"),
            (Front::Naive, ASSEMBLY, "-O2"),
        ];
        builds.extend((cpu == Cpu::HOST).then_some((Front::Naive, Route::Jit, "-O2")));
        trials.extend(builds.into_iter().map(|build| cxx_trial("c++", shapes.clone(), cpu, build)));

        for seed in 0..seeds {
            let (name, sources) = (format!("pressure-{seed}"), vec![("main.cpp", pressure::program(seed))]);
            let builds =
                [(Front::Optimized, OBJECT, "-O0"), (Front::Optimized, OBJECT, "-O2"), (Front::Naive, OBJECT, "-O2")];
            trials.extend(builds.map(|build| cxx_trial(&name, sources.clone(), cpu, build)));
        }
    }
    trials.push(trial("c++/llvm-takes-the-optimized-ir", &[Tool::Clang, Tool::Gxx, Tool::Opt], move || {
        let modules = Front::Naive.modules(&shapes, Cpu::HOST)?;
        in_scratch_folder(|folder| modules.iter().try_for_each(|module| passes_llvm_verifier(module, folder)))
    }));
    trials.push(trial("c++/driver", &[Tool::Clang, Tool::Gxx], || in_scratch_folder(builds_from_source)));
    trials.extend(rust::trials());
    run_trials(trials)
}

fn cxx_trial(name: &str, sources: Sources, cpu: Cpu, (front, route, level): (Front, Route, &'static str)) -> Trial {
    trial(format!("{name}/{cpu}/{front}/{route}{level}"), &cpu.tools_and(&[Tool::Clang, cpu.gxx()]), move || {
        let (modules, expected) = (front.modules(&sources, cpu)?, printed_by_clang(&sources, cpu)?);
        in_scratch_folder(|folder| {
            let mut program = match route {
                Route::Linked(via) => {
                    let objects = modules.iter().map(|module| via.compile(cpu, module, &[level], folder));
                    let inputs = objects.chain([Ok("-lstdc++".into())]).collect::<Result<Vec<_>>>()?;
                    cpu.link(inputs, &folder.join("program"))?
                }
                _ => route.prepare(cpu, &modules, &[level, "--load", "libstdc++.so.6"], folder)?,
            };
            program.finish()?.expect_status(0)?.expect_stdout(&expected).map(drop)
        })
    })
}

/// As a shared library's code, with whatever is unused thrown away by the linker.
fn builds_from_source(folder: &Path) -> Result<()> {
    let (text, source, program) = (pressure::program(0), folder.join("main.cpp"), folder.join("program"));
    fs::write(&source, &text)?;
    let flags = ["-g", "-fPIC", "-ffunction-sections", "-Wl,--gc-sections,--fatal-warnings", "-lstdc++", "-o"];
    Command::new(minicc()).arg(source).args(flags).arg(&program).succeed()?;
    let expected = printed_by_clang(&vec![("main.cpp", text)], Cpu::HOST)?;
    Command::new(program).finish()?.expect_status(0)?.expect_stdout(&expected).map(drop)
}

/// From naive IR, since LLVM 22 at `-O0` miscompiles the phi of an optimized pad on AArch64.
fn printed_by_clang(sources: &Sources, cpu: Cpu) -> Result<String> {
    let modules = Front::Naive.modules(sources, cpu)?;
    let folder = cached("languages/clang", &modules, |folder| {
        let (mut clang, program) = (Tool::Clang.command(), folder.join("program"));
        clang.arg(cpu.clang_target()).args(&modules).args(["-lstdc++", "-lm", "-o"]).arg(&program).succeed()?;
        Ok(fs::write(folder.join("stdout"), cpu.command(&program).succeed()?)?)
    })?;
    Ok(fs::read_to_string(folder.join("stdout"))?)
}

impl Front {
    fn flags(self, source: &Path) -> Vec<&'static str> {
        let level: &[_] = match self {
            Self::Unoptimized => &["-O0"],
            Self::Optimized => &["-O2"],
            Self::Naive => &["-O2", "-Xclang", "-disable-llvm-passes"],
        };
        let is_c = source.extension().is_some_and(|extension| extension == "c");
        [level, if is_c { &["-fexceptions"] } else { &["-std=c++17", "-Wno-dynamic-exception-spec", "-w"] }].concat()
    }

    fn modules(self, sources: &Sources, cpu: Cpu) -> Result<Vec<PathBuf>> {
        let units =
            || sources.iter().map(|(name, _)| Path::new(name)).filter(|name| name.extension() != Some("h".as_ref()));
        let folder = cached("languages/ir", (self, sources, cpu), |folder| {
            sources.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
            units().try_for_each(|name| cpu.emit_ir(&folder.join(name), &self.flags(name), folder).map(drop))
        })?;
        Ok(units().map(|name| folder.join(name).with_extension("ll")).collect())
    }
}
