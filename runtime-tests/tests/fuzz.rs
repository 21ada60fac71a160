//! A seeded sample of the fuzzer's cases, and the fuzzer against planted bugs. This program is its own worker.

use std::hint::black_box;
use std::process::{self, Command};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result, bail, ensure};
use runtime_tests::fuzz::{Allowance, Budget, Campaign, Case, Corpus, Finding, Progress, Worker};
use runtime_tests::fuzz::{run_stages, serve, shrink};
use runtime_tests::{Tool, run_trials, target_dir, trial};

fn main() -> Result<()> {
    match env::args().nth(1).as_deref() {
        Some("--serve") => serve(run_stages),
        Some("--serve-bugs") => serve(planted_bugs),
        _ => run_trials(vec![
            trial("a_sample_finds_nothing", &[Tool::Clang], a_sample_finds_nothing),
            trial("planted_bugs_are_caught", &[], planted_bugs_are_caught),
        ]),
    }
}

fn worker(role: &str, time: Duration, bytes: u64) -> Result<Worker> {
    let mut command = Command::new(env::current_exe()?);
    command.arg(role);
    Ok(Worker::new(command, Allowance { time, bytes }))
}

fn a_sample_finds_nothing() -> Result<()> {
    let mut corpus = Corpus::own()?;
    corpus.add_from_clang(8)?;
    let campaign = Campaign { corpus, budget: Budget::Cases(1500), report: Default::default() };
    let mut worker = worker("--serve", Duration::from_secs(30), 1 << 30)?;
    campaign.run(0, &mut worker)?;
    let mut report = campaign.report.into_inner().expect("no holder panics");
    if let Some(finding) = report.findings.values_mut().next() {
        shrink(finding, &mut worker)?;
        bail!("{finding}\nreduced to {}", finding.save(&target_dir().join("fuzz/failures"))?.display());
    }
    let stages = ["cost table", "x86_64 -O2 object", "aarch64 -O2 object", "nvptx64 -O2 text"];
    ensure!(stages.iter().all(|stage| report.share(stage) > 0.25), "few cases get far: {report}");
    Ok(())
}

fn planted_bugs(case: &Case, tell: &mut dyn FnMut(Progress)) {
    fn recurse(depth: u64) -> u64 {
        if black_box(true) { black_box(recurse(depth + 1)) } else { depth }
    }
    tell(Progress::Starts("stage".into()));
    let has = |word| String::from_utf8_lossy(&case.module).contains(word);
    match () {
        _ if has("panic") => panic!("planted"),
        _ if has("abort") => process::abort(),
        _ if has("recurse") => _ = recurse(0),
        _ if has("spin") => while black_box(true) {},
        _ if has("swell") => {
            let _memory = black_box(vec![1u8; 100 << 20]);
            thread::park();
        }
        _ => tell(Progress::Passed("stage".into())),
    }
}

fn planted_bugs_are_caught() -> Result<()> {
    let mut worker = worker("--serve-bugs", Duration::from_millis(500), 64 << 20)?;
    let case = |word: &str| Case { module: format!("a\nb\nc {word} d\ne\n").into(), ..Case::default() };
    for (word, sign) in [
        ("panic", "panic at runtime-tests/tests/fuzz.rs"),
        ("abort", "SIGABRT"),
        ("recurse", "overflowed its stack"),
        ("spin", "hang in stage"),
        ("swell", "too much memory in stage"),
    ] {
        let failure = worker.run(&case(word))?.failure.context(word)?;
        ensure!(failure.kind.contains(sign) || failure.message.contains(sign), "{word}: {}", failure.kind);
        ensure!(worker.run(&case("fine"))?.passed == ["stage"], "the worker is lost after {word}");
    }
    let failure = worker.run(&case("panic"))?.failure.context("no failure")?;
    let mut finding = Finding { case: case("panic"), failure, count: 1 };
    shrink(&mut finding, &mut worker)?;
    ensure!(finding.case.module == b"panic ", "it shrank to {}", finding.case.module.escape_ascii());
    Ok(())
}
