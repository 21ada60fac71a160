//! Proves the passes and rules with Z3, and checks the prover. `docs/trust.md` describes both.

mod encoding;
mod planted;

use anyhow::{Result, ensure};
use runtime_tests::prove::corpus::{self, WIDTHS};
use runtime_tests::prove::logic::Solver;
use runtime_tests::prove::{Case, Finding, Limits, Machine, Report, Verdict, rules};
use runtime_tests::{Tool, run_trials, trial};

/// Z3 counts its steps, so what it finishes does not depend on the machine or its load.
const SOLVER: Solver = Solver { steps: 400_000 };
const LIMITS: Limits = Limits { solver: SOLVER, rounds: 3, instructions: 100 };

/// The rules that work only on words, with the widths that those have.
const ON_WORDS: &[(&str, &[u32])] = &[("carry", &[32, 64]), ("regroup-products", &[32])];

const CANONICAL_FORMS: [&str; 5] = ["if-convert", "carry-out", "absorb-truncate", "absorb-extension", "merge-select"];

type Test = fn() -> Result<()>;

fn main() {
    let tests: [(&str, Test); _] = [
        ("every_rule_is_proved_at_every_width", every_rule_is_proved_at_every_width),
        ("every_case_of_the_simplifier_is_proved", every_case_of_the_simplifier_is_proved),
        ("the_splitter_is_proved_on_both_word_sizes", the_splitter_is_proved_on_both_word_sizes),
        ("divisions_by_constants_are_proved", divisions_by_constants_are_proved),
        ("every_rule_is_proved_on_the_file_tests", every_rule_is_proved_on_the_file_tests),
        ("functions_keep_their_names_on_a_gpu", functions_keep_their_names_on_a_gpu),
        ("no_pass_is_wrong_on_random_functions", no_pass_is_wrong_on_random_functions),
        ("the_encoding_agrees_with_the_interpreter", encoding::agrees_with_the_interpreter),
        ("folding_keeps_the_values_of_terms", encoding::folding_keeps_values),
    ];
    let trials = tests.into_iter().map(|(name, test)| trial(name, &[Tool::Z3], test));
    run_trials(trials.chain(planted::trials()).collect())
}

/// Fails if a step is wrong.
fn report(cases: &[Case], limits: Limits) -> Result<Report> {
    let report = Report::of(cases, limits, |_| ())?;
    let wrong: String = report.wrong().map(|finding| format!("{finding:#}\n")).collect();
    ensure!(wrong.is_empty(), "{wrong}");
    Ok(report)
}

/// Fails if a step has neither a proof nor an excuse.
fn all_proved(cases: &[Case], limits: Limits, is_excused: impl Fn(&Finding) -> bool) -> Result<()> {
    let report = report(cases, limits)?;
    let open = report.findings.iter().filter(|finding| !finding.is_proof() && !is_excused(finding));
    let open: String = open.map(|finding| format!("{finding}\n")).collect();
    ensure!(open.is_empty() && 2 * report.findings.len() >= cases.len(), "{open}{report}");
    Ok(())
}

/// Fails unless more than three in four of the steps that are not vacuous are proved.
fn mostly_proved(cases: &[Case]) -> Result<Report> {
    let report = report(cases, LIMITS)?;
    let proofs = report.findings.iter().filter(|finding| finding.is_proof()).count();
    let claims = report.findings.iter().filter(|finding| !matches!(finding.verdict, Verdict::Vacuous)).count();
    ensure!(4 * proofs > 3 * claims, "too few steps are proved:\n{report}");
    Ok(report)
}

fn is_tested(finding: &Finding) -> bool {
    matches!(finding.verdict, Verdict::TimedOut(40..))
}

fn every_rule_is_proved_at_every_width() -> Result<()> {
    let report = report(&WIDTHS.into_iter().map(corpus::templates).collect::<Result<Vec<_>>>()?.concat(), LIMITS)?;
    for rule in rules() {
        let wanted = ON_WORDS.iter().find(|(name, _)| *name == rule).map_or(&WIDTHS[..], |(_, widths)| widths);
        let proved = report.proved_widths(rule).unwrap_or_default();
        let missing: Vec<_> = wanted.iter().filter(|width| !proved.contains(width)).collect();
        ensure!(
            missing.is_empty(),
            "`{rule}` has no proof at {missing:?} bits; make it fire in runtime-tests/proofs\n{report}"
        );
    }
    Ok(())
}

/// Each as it is written, and a quarter of them at each width.
fn every_case_of_the_simplifier_is_proved() -> Result<()> {
    let is_outside_model = |finding: &Finding| ["double", "@strlen"].iter().any(|word| finding.case.contains(word));
    all_proved(&corpus::simplifier(None)?, LIMITS, is_outside_model)?;
    let mut scaled = Vec::new();
    for (turn, width) in WIDTHS.into_iter().enumerate() {
        scaled.extend(corpus::simplifier(Some(width))?.into_iter().skip(turn).step_by(4));
    }
    mostly_proved(&scaled).map(drop)
}

/// One splitter serves both. What is slow to prove is proved on 32-bit words, and may be only tested on 64-bit ones.
fn the_splitter_is_proved_on_both_word_sizes() -> Result<()> {
    let split = |width, machine| {
        corpus::operations(width, &[machine]).into_iter().map(|case| Case { only: Some("legalize"), ..case })
    };
    let is_slow = |name: &str| ["sh", "ctpop", "sadd", "ssub"].iter().any(|word| name.contains(word));
    let is_hard = |name: &str| ["mul.with", "div", "rem"].iter().any(|word| name.contains(word));
    let (slow, mut others): (Vec<_>, Vec<_>) = split(64, Machine::Nvptx64).partition(|case| is_slow(&case.name));
    others.extend(split(128, Machine::X86_64));
    all_proved(&slow, Limits { solver: Solver { steps: 8_000_000 }, ..LIMITS }, |_| false)?;
    all_proved(&others, LIMITS, |finding| is_tested(finding) && (is_slow(&finding.case) || is_hard(&finding.case)))
}

fn divisions_by_constants_are_proved() -> Result<()> {
    let cases = WIDTHS.map(|width| corpus::divisions(width, [7, -10])).concat();
    all_proved(&cases, LIMITS, |finding| {
        is_tested(finding) && !finding.case.contains("udiv i") && !finding.case.contains("i8")
    })
}

fn every_rule_is_proved_on_the_file_tests() -> Result<()> {
    let report = mostly_proved(&[corpus::file_tests("canon/*.ll")?, corpus::file_tests("rules/*.ll")?].concat())?;
    for rule in isel::combine::summaries().map(|(name, _)| name).chain(CANONICAL_FORMS) {
        ensure!(report.proved_widths(rule).is_some(), "`{rule}` has no proof on the file tests\n{report}");
    }
    Ok(())
}

/// For a GPU, globals that nothing uses go before any pass runs.
fn functions_keep_their_names_on_a_gpu() -> Result<()> {
    let text =
        "@unused = internal global i8 0\n".to_owned() + &corpus::function(&["i64"; 2], "i64", "%r = add i64 %a, %b");
    all_proved(&[Case { name: "a sum".into(), text, machines: vec![Machine::Nvptx64], only: None }], LIMITS, |_| false)
}

fn no_pass_is_wrong_on_random_functions() -> Result<()> {
    let of_width =
        |width| (0..4).map(move |seed| corpus::expression(width, seed)).chain([corpus::carry_chain(width, 0)]);
    mostly_proved(&WIDTHS.into_iter().flat_map(of_width).collect::<Vec<_>>()).map(drop)
}
