//! Rewrites that no pass makes, each with the verdict that the prover must give.

use anyhow::{Context, Result, ensure};
use libtest_mimic::Trial;
use runtime_tests::prove::semantics::Semantics;
use runtime_tests::prove::{Pair, Verdict, corpus};
use runtime_tests::{Tool, trial};

use crate::SOLVER;

const PLANTED: &str = include_str!("planted.txt");
const PRELUDE: &str = "\
@x = global i8 0
@y = global i8 0
@words = global [4 x i32] zeroinitializer, align 4
declare void @g()
declare void @h(ptr)
declare i8 @pure(i8) memory(none) nounwind willreturn
define internal i8 @one() { ret i8 1 }
define weak i8 @weak_one() { ret i8 1 }
";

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
    let [old, new] = [&module, &new].map(|module| module.functions.last().expect("it follows the prelude"));
    let pair = Pair { module: &module, old, new, semantics: Semantics { follows_calls: true, ..Semantics::default() } };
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
