//! Generated programs against the interpreter, and the tools that do it.

use std::fs;
use std::ops::Range;

use anyhow::{Result, bail, ensure};
use ir::{BinOp, Module, Op};
use runtime_tests::differential::{Campaign, Subject, Symptom, defined_output};
use runtime_tests::generate::{Dialect, Seed, generate};
use runtime_tests::reduce::reduce;
use runtime_tests::{Cpu, Tool, csmith, in_scratch_folder, passes_llvm_verifier, run_trials, target_dir, trial};

const ON_HOST: Dialect = Dialect::Minicc(Cpu::HOST);

fn main() {
    let with_csmith = |cpu: Cpu| cpu.tools_and(&[Tool::Csmith, Tool::Clang]);
    run_trials(vec![
        trial("x86_64_agrees", &[], || agrees(Cpu::X86_64, 0..2000, &[])),
        trial("x86_64_agrees_on_this_cpu", &[], || agrees(Cpu::X86_64, 2000..2500, &["-mcpu=native".into()])),
        trial("aarch64_agrees", &Cpu::AArch64.tools_and(&[]), || agrees(Cpu::AArch64, 0..1500, &[])),
        trial("each_pass_agrees", &[], || passes(campaign(vec![Subject::each_pass()]), 2500..2800)),
        trial("csmith_agrees_on_x86_64", &with_csmith(Cpu::X86_64), || csmith_agrees(Cpu::X86_64, 1..5)),
        trial("csmith_agrees_on_aarch64", &with_csmith(Cpu::AArch64), || csmith_agrees(Cpu::AArch64, 5..9)),
        trial("optimized_ir_is_valid_for_llvm", &[Tool::Opt], optimized_ir_is_valid_for_llvm),
        trial("programs_are_well_defined", &[], programs_are_well_defined),
        trial("a_seed_names_one_program", &[], a_seed_names_one_program),
        trial("a_wrong_subject_is_caught", &[], a_wrong_subject_is_caught),
        trial("a_planted_bug_is_reduced", &[], a_planted_bug_is_reduced),
    ])
}

fn campaign(subjects: Vec<Subject>) -> Campaign {
    Campaign { subjects, dialect: ON_HOST, max_failures: 1, counts_forms: false }
}

fn agrees(cpu: Cpu, seeds: Range<Seed>, flags: &[String]) -> Result<()> {
    passes(Campaign { dialect: Dialect::Minicc(cpu), ..campaign(Subject::both_levels(cpu, flags)) }, seeds)
}

fn passes(campaign: Campaign, seeds: Range<Seed>) -> Result<()> {
    let mut report = campaign.run(seeds.clone())?;
    if let Some(failure) = report.failures.first_mut() {
        failure.reduce()?;
        bail!("{failure}\nreduced to {}", failure.save(&target_dir().join("soak"))?.display());
    }
    ensure!(report.agreeing == seeds.end - seeds.start, "only {} programs ran", report.agreeing);
    Ok(())
}

fn csmith_agrees(cpu: Cpu, seeds: Range<Seed>) -> Result<()> {
    let outcomes = seeds.map(|seed| csmith::check(seed, cpu, &[])).collect::<Result<Vec<_>>>()?;
    ensure!(outcomes.contains(&csmith::Outcome::Agrees), "no program ended");
    Ok(())
}

fn optimized_ir_is_valid_for_llvm() -> Result<()> {
    in_scratch_folder(|folder| {
        let module = folder.join("programs.ll");
        fs::write(&module, ir::text::print(&generate(0..300, Dialect::Llvm)?))?;
        passes_llvm_verifier(&module, folder)
    })
}

fn programs_are_well_defined() -> Result<()> {
    let output = defined_output(&generate(0..500, ON_HOST)?)?;
    let checksums: std::collections::BTreeSet<&str> = output.lines().collect();
    ensure!(checksums.len() == 500, "500 programs print {} checksums", checksums.len());
    Ok(())
}

fn a_seed_names_one_program() -> Result<()> {
    let alone = (0..20).map(|seed| defined_output(&generate([seed], ON_HOST)?)).collect::<Result<String>>()?;
    ensure!(alone == defined_output(&generate(0..20, ON_HOST)?)?, "a program depends on its neighbours");
    Ok(())
}

fn a_wrong_subject_is_caught() -> Result<()> {
    let symptom_of = |script: &str| -> Result<_> {
        let report = campaign(vec![Subject::new("sh", ["-c", script])]).run(7..9)?;
        Ok(report.failures.into_iter().map(|failure| (failure.seeds, failure.symptom)).collect::<Vec<_>>())
    };
    ensure!(symptom_of("echo 0")? == [(7..8, Symptom::WrongOutput)]);
    ensure!(matches!(&symptom_of("echo no >&2; exit 3")?[..], [(_, Symptom::Failure(how))] if how.ends_with("3 no")));
    Ok(())
}

/// Stands for a compiler that selects `lshr` for `ashr`.
fn is_miscompiled(module: &Module) -> bool {
    let mut wrong = module.clone();
    for func in &mut wrong.functions {
        let shifts: Vec<_> = func.all_insts().filter(|&inst| func.op(inst) == Op::Binary(BinOp::AShr)).collect();
        shifts.into_iter().for_each(|inst| func.set_op(inst, Op::Binary(BinOp::LShr)));
    }
    defined_output(module).is_ok_and(|right| defined_output(&wrong).is_ok_and(|output| output != right))
}

fn a_planted_bug_is_reduced() -> Result<()> {
    let size = |module: &Module| module.functions.iter().map(|func| func.all_insts().count()).sum::<usize>();
    let programs = (0..50).map(|seed| generate([seed], ON_HOST)).collect::<Result<Vec<_>>>()?;
    let failing = programs.iter().filter(|program| is_miscompiled(program)).take(3);
    let reduced = failing.map(|program| reduce(program, |candidate| Ok(is_miscompiled(candidate))));
    let mut reduced = reduced.collect::<Result<Vec<_>>>()?;
    ensure!(reduced.len() == 3 && reduced.iter().all(is_miscompiled), "fewer than three programs show the bug");
    // A bug behind indirect calls keeps them, so the middle size is what counts.
    reduced.sort_by_key(size);
    ensure!(size(&reduced[1]) <= 20, "reduced only to\n{}", ir::text::print(&reduced[1]));
    Ok(())
}
