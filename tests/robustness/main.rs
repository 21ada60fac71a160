//! Odd files, odd names, the limits, and what is left after a failure.

mod failures;
mod forms;
mod limits;
mod names;
#[path = "../support/mod.rs"]
mod support;

use runtime_tests::{Cpu, Tool, asserting, run_trials, trial};

fn main() {
    let plain = [failures::TESTS, forms::TESTS, limits::TESTS, names::TESTS].concat();
    let mut trials: Vec<_> = plain.into_iter().map(|(name, test)| asserting(name, &[], test)).collect();
    for cpu in Cpu::ALL {
        trials.push(trial(format!("names/on-{cpu}"), &cpu.tools_and(&[]), move || names::stay_names(cpu)));
    }
    trials.push(asserting("limits/huge-zeros", &[Tool::Time], limits::zeros_cost_no_memory));
    trials.push(trial("names/in-ptx", &[Tool::Ptxas], names::stay_names_in_ptx));
    run_trials(trials)
}

type Tests = &'static [(&'static str, fn())];
