//! Rewrites that no pass makes, each with the verdict that the prover must give.

use anyhow::{Context, Result, ensure};
use libtest_mimic::Trial;
use runtime_tests::prove::semantics::Semantics;
use runtime_tests::prove::{Pair, Verdict, corpus};
use runtime_tests::{Tool, trial};

use crate::SOLVER;

const PLANTED: &str = include_str!("planted.txt");
const PRELUDE: &str = "declare void @g()\ndeclare void @h(ptr)\n@x = global i8 0\n@y = global i8 0\n";

pub fn trials() -> impl Iterator<Item = Trial> {
    let lines: Vec<_> = PLANTED.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let cases: Vec<[&str; 3]> = lines.as_chunks().0.to_vec();
    cases.into_iter().map(|[head, old, new]| {
        let name = head.split(':').next().unwrap_or(head).replace(' ', "_");
        trial(format!("planted/{name}"), &[Tool::Z3], move || check(head, [old, new]))
    })
}

fn check(head: &str, bodies: [&str; 2]) -> Result<()> {
    let (types, expected) = head.split_once(": ").and_then(|(_, rest)| rest.split_once(" | ")).context("no verdict")?;
    let [old, new] = bodies.map(|body| {
        let function = corpus::from_line(&format!("{types} | {body}")).context("no result")?;
        corpus::parse("planted.txt", &(PRELUDE.to_owned() + &function))
    });
    let (module, new) = (old?, new?);
    let pair =
        Pair { module: &module, old: &module.functions[0], new: &new.functions[0], semantics: Semantics::default() };
    let verdict = pair.prove(SOLVER)?;
    let (kind, details) = match &verdict {
        Verdict::Wrong(example) => {
            (if example.is_confirmed() { "replayed" } else { "wrong" }.into(), example.to_string())
        }
        other => (format!("{other:?}").to_lowercase(), String::new()),
    };
    let (expected_kind, expected_details) = expected.split_once(' ').unwrap_or((expected, ""));
    ensure!(kind.starts_with(expected_kind) && details.contains(expected_details), "the verdict is {kind}\n{details}");
    Ok(())
}
