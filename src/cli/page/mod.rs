//! `--emit=html`: one page that shows each function's IR, the rules' decisions and the final code side by side.
//!
//! All that comes from one instruction of the input has that instruction's place as `data-at`, by which the script
//! lights it up in every column. Text from the input goes only through [`escape`], and never into an attribute.

use std::collections::HashMap;

use html_escape::encode_text as escape;
use ir::text::Traced;
use ir::{Loc, Module};
use isel::combine::Decision;
use isel::cost::{Origin, Price};
use isel::pipeline::optional_passes;
use targets::{Compiler, Stages};

use crate::Error;
use crate::driver::Driver;

const STYLE: &str = include_str!("style.css");
const SCRIPT: &str = include_str!("script.js");

type Term = (&'static str, fn(Price) -> f32);

/// What a price is made of.
const TERMS: [Term; 5] = [
    ("chain", |price| price.chain),
    ("issue", |price| price.issue),
    ("unit", |price| price.busiest_unit),
    ("misses", |price| price.mispredictions),
    ("work", |price| price.work),
];

pub fn render(driver: &Driver, title: &str, module: &mut Module) -> Result<String, Error> {
    let Compiler { options, .. } = &driver.compiler;
    let of_earlier_inputs = options.decisions.in_order().len();
    let functions = driver.generate(module, Compiler::stages)?;
    let mut decisions = HashMap::<_, Vec<_>>::new();
    for decision in options.decisions.in_order().into_iter().skip(of_earlier_inputs) {
        decisions.entry(decision.function.clone()).or_default().push(decision);
    }

    let (mut links, mut sections) = (String::new(), String::new());
    for (index, stages) in functions.iter().enumerate() {
        let name = String::from_utf8_lossy(&module.globals[stages.function].name);
        let decisions = decisions.remove(&*name).unwrap_or_default();
        let taken = decisions.iter().filter(|decision| decision.taken).count();
        let count = if decisions.is_empty() { String::new() } else { format!("{taken}/{}", decisions.len()) };
        let name = name.escape_debug().to_string();
        links += &format!(r##"<a href="#f{index}"><span>{}</span><small>{count}</small></a>"##, escape(&name));
        sections += &format!("<section id=\"f{index}\">{}</section>\n", columns(driver, stages, &decisions));
    }
    if functions.is_empty() {
        sections += r#"<p class="empty">The input defines no function that goes into the output.</p>"#;
    }
    let (title, setting) = (escape(title), setting(driver, &functions));
    let setting = escape(&setting);
    Ok(format!(
        include_str!("frame.html"),
        title = title,
        setting = setting,
        style = STYLE,
        links = links,
        sections = sections,
        script = SCRIPT
    ))
}

fn setting(driver: &Driver, functions: &[Stages]) -> String {
    let Compiler { options, .. } = &driver.compiler;
    let costs = match functions.first().filter(|_| options.optimizes()).map(|stages| &stages.costs) {
        Some(Origin::MeasuredOn(processor)) => format!(" · costs measured on {processor}"),
        Some(Origin::ModelledBy(tool)) => format!(" · costs modelled by {tool}"),
        None => String::new(),
    };
    format!("{} · -{:?}{costs}", driver.arch(), options.level)
}

fn columns(driver: &Driver, Stages { canonical, combined, code, .. }: &Stages, decisions: &[Decision]) -> String {
    // The first instruction of a place speaks for it. A phi may have only borrowed the place.
    let mut subjects = HashMap::new();
    let (phis, others): (Vec<_>, Vec<_>) =
        canonical.lines().chain(combined.lines()).partition(|(line, _)| line.contains(" = phi "));
    others.into_iter().chain(phis).for_each(|(line, loc)| _ = subjects.entry(loc).or_insert(line));
    let subject = |loc| subjects.get(&loc).filter(|_| loc != Loc::UNKNOWN).map_or("", |line| line.trim());
    let mut cards: String = decisions.iter().map(|decision| card(decision, subject(decision.loc))).collect();
    if decisions.is_empty() {
        cards += r#"<p class="empty">No rule found a rewrite to price in this function.</p>"#;
    }
    format!(
        r#"<article><h2>IR <span><button data-form="canonical">canonical</button><button data-form="combined">combined</button></span></h2>
<div class="pane"><pre class="canonical">{}</pre><pre class="combined">{}</pre></div></article>
<article><h2>Combines <small>in cycles</small></h2><div class="pane">{cards}</div></article>
<article><h2>Code <small>{}</small></h2><div class="pane"><pre>{}</pre></div></article>"#,
        listing(canonical),
        listing(combined),
        driver.arch(),
        listing(code),
    )
}

fn card(decision: &Decision, subject: &str) -> String {
    let Decision { rule, loc, before, after, taken, remark, .. } = decision;
    let verdict = if *taken { "taken" } else { "declined" };
    let summary = optional_passes().find(|(name, _)| name == rule).map_or("", |(_, summary)| summary);
    let remark = remark.as_ref().map(|remark| format!("<p><em>{}</em></p>", escape(remark))).unwrap_or_default();

    let longest = before.cycles().max(after.cycles()).max(f32::MIN_POSITIVE);
    let row = |name: &str, price: Price| {
        let terms: String = TERMS.iter().map(|(_, term)| format!("<td>{}", three_digits(term(price)))).collect();
        let percent = 100.0 * price.cycles() / longest;
        format!(r#"<tr class="{name}"><th>{name}<td class="bar" style="--share:{percent:.0}%">{price}{terms}"#)
    };
    let headings: String = TERMS.iter().map(|(name, _)| format!("<th>{name}")).collect();
    format!(
        r#"<div class="card {verdict}" tabindex="0"{}><h3>{rule} <mark>{verdict}</mark></h3><p>{}</p><code>{}</code>
<table><tr><th><th class="bar">cycles{headings}{}{}</table>{remark}</div>
"#,
        at(*loc),
        escape(summary),
        escape(subject),
        row("before", *before),
        row("after", *after),
    )
}

fn three_digits(number: f32) -> String {
    let decimals = [100.0, 10.0].into_iter().filter(|&bound| number < bound).count();
    format!("{number:.decimals$}")
}

/// The directives for unwinders and debuggers are left out.
fn listing(code: &Traced) -> String {
    let lines = code
        .lines()
        .filter(|(line, _)| !line.is_empty() && !["\t.cfi_", "\t.loc"].iter().any(|it| line.starts_with(it)));
    lines.map(|(line, loc)| format!("<span{}>{}</span>", at(loc), highlight(&columnize(line)))).collect()
}

/// Assembly has a tab before its mnemonic, and one after.
fn columnize(line: &str) -> String {
    match line.strip_prefix('\t').map(|rest| rest.split_once(['\t', ' ']).unwrap_or((rest, ""))) {
        Some((mnemonic, operands)) => format!("  {mnemonic:7} {operands}").trim_end().to_owned(),
        None => line.to_owned(),
    }
}

/// Marks labels, directives and each instruction's operation.
fn highlight(line: &str) -> String {
    let text = line.trim_start();
    if line.ends_with(':') {
        return format!("<u>{}</u>", escape(line));
    }
    if text.starts_with('.') {
        return format!("<i>{}</i>", escape(line));
    }
    let rest = match text.split_once(" = ") {
        Some((_, rest)) if text.starts_with('%') => rest,
        _ if text.starts_with('@') => text.split_once(' ').map_or(text, |(_, guarded)| guarded),
        _ => text,
    };
    let (operation, operands) = rest.split_at(rest.find([' ', ';']).unwrap_or(rest.len()));
    let (operands, comment) = match operands.split_once(" // ") {
        Some((operands, comment)) => (operands.trim_end(), format!("<i>  // {}</i>", escape(comment))),
        None => (operands, String::new()),
    };
    format!("{}<b>{}</b>{}{comment}", escape(&line[..line.len() - rest.len()]), escape(operation), escape(operands))
}

fn at(loc: Loc) -> String {
    if loc == Loc::UNKNOWN { String::new() } else { format!(r#" data-at="{}""#, loc.0) }
}
