//! Debug information and JIT code, as gdb, addr2line and perf see them.

mod gdb;
mod host;
#[path = "../support/mod.rs"]
mod support;
mod tables;

use runtime_tests::{Cpu, Tool, asserting, run_trials};
use support::Scratch;

const SOURCES: &[(&str, &str)] = &[
    ("program.c", include_str!("program.c")),
    ("shapes.h", include_str!("shapes.h")),
    ("first.cpp", include_str!("first.cpp")),
    ("second.cpp", include_str!("second.cpp")),
];

/// The stack of `program.c` inside `leaf`. At `-O2`, `inner` and `middle` are inlined.
const STACK: &[(&str, &str, &str)] = &[
    ("leaf", "program.c", "leaf"),
    ("inner", "program.c", "inner calls"),
    ("middle", "program.c", "middle calls"),
    ("outer", "program.c", "outer calls"),
    ("main", "program.c", "main calls"),
];

fn main() {
    if std::env::args().any(|argument| argument == host::FLAG) {
        return host::main();
    }
    let mut trials = Vec::new();
    for &(name, test) in gdb::TESTS {
        trials.push(asserting(name, &[Tool::Clang, Tool::OldClang, Tool::Gcc, Tool::Gdb], move || {
            test(&Scratch::with(SOURCES))
        }));
    }
    for cpu in Cpu::ALL {
        for &(name, test) in tables::TESTS {
            let tools = cpu.tools_and(&[Tool::Clang, Tool::Opt, Tool::Dwarfdump]);
            trials.push(asserting(format!("{name}/{cpu}"), &tools, move || test(&Scratch::with(SOURCES), cpu)));
        }
    }
    run_trials(trials)
}

/// `file:line` of the line that ends in this comment.
fn place(file: &str, comment: &str) -> String {
    let (_, text) = SOURCES.iter().find(|source| source.0 == file).unwrap();
    format!("{file}:{}", text.lines().position(|line| line.ends_with(&format!("// {comment}"))).unwrap() + 1)
}

/// `function file:line` for each function, file and comment.
fn frames(stack: &[(&str, &str, &str)]) -> Vec<String> {
    stack.iter().map(|(function, file, comment)| format!("{function} {}", place(file, comment))).collect()
}
