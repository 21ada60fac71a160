//! The tables of `docs/ir.md` are what comes of compiling `samples.txt` for each target.
//!
//! After a change to the compiler or to the samples, `MINICC_UPDATE=1 cargo test --test manual` rewrites them.

use std::fs;

use minicc::{Module, OptLevel, Options, Target};
use rayon::prelude::*;
use strum::IntoEnumIterator;

const SAMPLES: &str = include_str!("samples.txt");
const START: &str = "<!-- tests/manual/supported.rs writes these tables. -->\n";
const END: &str = "<!-- End of the written tables. -->\n";

const TARGETS: [Target; 3] = [Target::X86_64, Target::AArch64, Target::Nvptx64];

/// One of these is in each error that refuses valid IR. Any other error is the sample's fault.
const REFUSALS: [&str; 3] = ["is not supported", "PTX cannot express", "PTX has no"];

#[test]
fn the_tables_say_what_compiles_and_what_does_not() {
    let paragraphs: Vec<_> = SAMPLES.split("\n\n").skip(1).collect();
    let rows: Vec<_> = paragraphs.into_par_iter().map(row).collect();
    let faults: Vec<_> = rows.iter().filter_map(|row| row.clone().err()).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    let tables: String = rows.into_iter().flatten().collect();

    let path = super::root().join("docs/ir.md");
    let page = fs::read_to_string(&path).unwrap();
    let ((before, _), (_, after)) = (page.split_once(START).unwrap(), page.split_once(END).unwrap());
    let truth = format!("{before}{START}{tables}\n{END}{after}");
    if std::env::var_os("MINICC_UPDATE").is_some() {
        return fs::write(path, truth).unwrap();
    }
    let difference = std::iter::zip(page.lines(), truth.lines()).find(|(said, is)| said != is);
    assert!(page == truth, "docs/ir.md against the compiler: {difference:#?}\nMINICC_UPDATE=1 rewrites the page");
}

#[test]
fn every_operation_and_intrinsic_has_a_row() {
    let listed: Vec<_> = SAMPLES.split("\n\n").skip(1).flat_map(|row| names(row.lines().next().unwrap())).collect();
    let operations = (ir::BinOp::iter().map(<&str>::from))
        .chain(ir::CastOp::iter().map(<&str>::from))
        .chain(ir::RmwOp::iter().map(<&str>::from));
    let intrinsics = ir::text::intrinsic_names().filter_map(|name| name.strip_prefix("llvm."));
    let missing: Vec<_> = operations.chain(intrinsics).filter(|name| !listed.contains(name)).collect();
    assert!(missing.is_empty(), "samples.txt lacks {missing:?}");
}

/// The words in backticks.
fn names(title: &str) -> impl Iterator<Item = &str> {
    title.split('`').skip(1).step_by(2)
}

fn row(paragraph: &str) -> Result<String, String> {
    let (title, cases) = paragraph.split_once('\n').unwrap_or((paragraph, ""));
    if let Some(heading) = title.strip_prefix("# ") {
        return Ok(format!("\n| {heading} | x86-64 | AArch64 | PTX |\n|---|---|---|---|\n"));
    }
    let modules: Vec<_> = cases.lines().flat_map(|case| modules(title, case.trim())).collect();
    let cells =
        TARGETS.map(|target| verdict(&modules, target).map_err(|fault| format!("{title}, for {target:?}: {fault}")));
    Ok(format!("| {title} | {} |\n", cells.into_iter().collect::<Result<Vec<_>, _>>()?.join(" | ")))
}

fn verdict(modules: &[String], target: Target) -> Result<&'static str, String> {
    let (mut taken, mut refused) = (None, None);
    for text in modules {
        // The optimizer may remove what would be refused, so only what is taken is tried with it too.
        match compile(text, target, OptLevel::O0) {
            Ok(()) => taken = Some(compile(text, target, OptLevel::O2).map(|()| text)?),
            Err(error) if REFUSALS.iter().any(|sign| error.contains(sign)) => refused = Some(error),
            Err(error) => return Err(error),
        }
    }
    match (taken, refused) {
        (Some(text), Some(error)) => Err(format!("the row must be split, between\n{text}\nand\n{error}")),
        (None, None) => Err("the row has no sample".into()),
        (Some(_), None) => Ok("yes"),
        (None, Some(_)) => Ok("no"),
    }
}

fn compile(text: &str, target: Target, level: OptLevel) -> Result<(), String> {
    let mut options = Options::default();
    (options.target, options.level) = (Some(target), level);
    let outcome = Module::parse("sample.ll", text).and_then(|module| {
        match target == Target::Nvptx64 || text.contains("\"nop\"") {
            true => minicc::compile_to_assembly(module, &options).map(drop),
            false => minicc::compile_to_object(module, &options).map(drop),
        }
    });
    outcome.map_err(|error| error.to_string())
}

/// The head of `samples.txt` explains a case.
fn modules(title: &str, case: &str) -> Vec<String> {
    let (bindings, text) = case.split_once(" :: ").unwrap_or(("", case));
    let given = bindings.split("; ").filter_map(|binding| binding.split_once('='));
    let given = given.map(|(name, values)| (name, values.split(", ").collect()));
    let defaults = [("R", vec!["$T"]), ("T", vec!["i32"]), ("O", names(title).collect())];
    let mut variables: Vec<(_, Vec<_>)> = given.chain(defaults).collect();
    // The others may bring in a `$T`, and that an `$O`.
    variables.sort_by_key(|&(name, _)| ["T", "O"].iter().position(|&late| late == name));

    variables.into_iter().fold(vec![in_module(text)], |texts, (name, values)| {
        let name = format!("${name}");
        let (open, closed): (Vec<_>, Vec<_>) = texts.into_iter().partition(|text| text.contains(&name));
        open.iter().flat_map(|text| values.iter().map(|value| text.replace(&name, value))).chain(closed).collect()
    })
}

fn in_module(text: &str) -> String {
    if text.contains("define ") || text.starts_with(['@', '$', '!']) || text.starts_with("module ") {
        return text.to_owned();
    }
    let (declarations, text) = text.split_once(" ;; ").unwrap_or(("", text));
    let keep = if text.contains("%r = ") { "store volatile $R %r, ptr %q" } else { "" };
    format!(
        "declare void @callee() {declarations}
        define void @f(ptr %p, ptr %q, i32 %n, i1 %c) {{
        entry:
          %x = load volatile $T, ptr %p
          %y = load volatile $T, ptr %q
          {text}
          {keep}
          ret void
        }}"
    )
}
