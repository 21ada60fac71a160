//! Writes the rules' decisions for `--explain`, one to a line.

use ir::SourcePosition;
use isel::combine::Decision;
use serde_json::json;

use super::arguments::Explanation;
use crate::driver::Driver;

pub fn report(driver: &Driver, form: Explanation) -> String {
    let line = match form {
        Explanation::Text => text_line,
        Explanation::Json => json_line,
    };
    let decisions = driver.compiler.options.decisions.in_order();
    decisions.iter().map(|decision| line(decision, driver.position(decision.loc)) + "\n").collect()
}

fn text_line(decision: &Decision, place: Option<SourcePosition>) -> String {
    let Decision { rule, function, before, after, taken, remark, .. } = decision;
    let place = place.map(|place| format!("{place}: ")).unwrap_or_default();
    let verdict = if *taken { "taken" } else { "declined" };
    let (function, work) = (function.escape_debug(), format!("{:.2} -> {:.2}", before.work, after.work));
    let remark = remark.as_ref().map(|remark| format!("; {remark}")).unwrap_or_default();
    format!("{place}{rule} {verdict} in '{function}': cycles {before} -> {after}, work {work}{remark}")
}

fn json_line(decision: &Decision, place: Option<SourcePosition>) -> String {
    let in_thousandths = |cycles: f32| (f64::from(cycles) * 1e3).round() / 1e3;
    let mut line = json!({
        "rule": decision.rule,
        "function": decision.function,
        "file": place.map(|place| place.file),
        "line": place.map(|place| place.line),
        "column": place.map(|place| place.column),
        "taken": decision.taken,
        "before": in_thousandths(decision.before.cycles()),
        "after": in_thousandths(decision.after.cycles()),
        "work_before": in_thousandths(decision.before.work),
        "work_after": in_thousandths(decision.after.work),
    });
    decision.remark.iter().for_each(|remark| line["remark"] = remark.as_str().into());
    line.to_string()
}
