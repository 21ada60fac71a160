//! minicc as `cc`: its flags, the C that it must get right on each CPU, and the tools that large builds wrap it in.

mod builds;
mod flags;
mod programs;
#[path = "../support/mod.rs"]
mod support;

use runtime_tests::{Tool, asserting, run_trials};
use support::Scratch;

/// A test's name, what it needs besides clang and `cc`, and the test.
type Test = (&'static str, &'static [Tool], fn(&Scratch));

const MAIN: &str = "#include <stdio.h>\n#include \"answer.h\"\nint main(void) { printf(\"%d\\n\", answer()); }\n";
const ANSWER: &str = "#include \"answer.h\"\nstatic int base = BASE;\nint answer(void) { return base++ + 2; }\n";
const HEADER: &str = "#ifndef BASE\n#define BASE 40\n#endif\nint answer(void);\n";

fn main() {
    let needing = |tools: &[Tool]| [&[Tool::Clang, Tool::Gcc], tools].concat();
    let mut trials = Vec::new();
    for &(name, tools, test) in flags::TESTS.iter().chain(builds::TESTS) {
        let sources = || Scratch::with(&[("main.c", MAIN), ("answer.c", ANSWER), ("answer.h", HEADER)]);
        trials.push(asserting(name, &needing(tools), move || test(&sources())));
    }
    for cpu in programs::CPUS {
        for &(name, test) in programs::TESTS {
            trials
                .push(asserting(format!("{name}/{}", cpu.name), &needing(cpu.tools), move || cpu.at_each_level(test)));
        }
    }
    run_trials(trials)
}
