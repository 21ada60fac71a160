//! The real programs must print what clang's own build prints, from every kind of IR and by every route.

use std::fs;

use anyhow::{Result, ensure};
use libtest_mimic::Trial;
use runtime_tests::Run;
use runtime_tests::{FrontEnd, Program, Route, Tool, Via, in_scratch_folder, run_trials, trial};

fn main() -> Result<()> {
    let programs = Program::all()?;
    let mut trials = Vec::new();

    // Programs vary fastest, so that tests running side by side seldom wait for the same cache entry.
    for front_end in [FrontEnd::OPTIMIZED, FrontEnd::UNOPTIMIZED, FrontEnd::OLD] {
        for route in [Route::Linked(Via::Object), Route::Linked(Via::Assembly), Route::Jit] {
            trials.extend(programs.iter().map(|program| prints_as_clang(program.clone(), front_end, route, "-O2")));
        }
    }
    for program in programs {
        trials.push(prints_as_clang(program.clone(), FrontEnd::OPTIMIZED, Route::Linked(Via::Object), "-O0"));
        trials.push(threads_change_no_byte(program));
    }
    run_trials(trials)
}

fn prints_as_clang(program: Program, front_end: FrontEnd, route: Route, level: &'static str) -> Trial {
    let name = format!("{}/{}/{route}{level}", program.name, front_end.name());
    trial(name, &[Tool::Clang, front_end.clang], move || {
        let (modules, expected) = (program.modules(front_end)?, program.expected_output()?);
        in_scratch_folder(|folder| {
            route.prepare(&modules, &[level], folder)?.finish()?.expect_status(0)?.expect_stdout(&expected).map(drop)
        })
    })
}

fn threads_change_no_byte(program: Program) -> Trial {
    trial(format!("{}/threads", program.name), &[Tool::Clang], move || {
        in_scratch_folder(|folder| {
            for module in program.modules(FrontEnd::OPTIMIZED)? {
                let object = |threads| anyhow::Ok(fs::read(Via::Object.compile(&module, &["-j", threads], folder)?)?);
                ensure!(object("1")? == object("2")?, "{} differs between -j1 and -j2", module.display());
            }
            Ok(())
        })
    })
}
