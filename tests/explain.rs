//! `--explain`, as a user sees it.

mod support;

use serde_json::{Value, json};
use support::Scratch;

/// `unselect` takes the select on line 3, and declines the one on line 4.
fn function(name: &str) -> String {
    format!(
        "define i64 @{name}(i1 %c, i1 %d, i64 %a, i64 %b) {{
  %quotient = udiv i64 %a, %b
  %rare = select i1 %c, i64 %quotient, i64 %a, !prof !0
  %even = select i1 %d, i64 %rare, i64 %b, !prof !1
  ret i64 %even
}}
"
    )
}

fn explain(names: &[String], flags: &str) -> String {
    let weights = "!0 = !{!\"branch_weights\", i32 1, i32 2000}\n!1 = !{!\"branch_weights\", i32 1, i32 1}\n";
    let text = names.iter().map(|name| function(name)).collect::<String>() + weights;
    // An even toss is then too dear for any arm.
    let costs = "version = 1\nbase = \"built-in\"\nmispredict = 100";
    let scratch = Scratch::with(&[("f.ll", &text), ("costs.toml", costs)]);
    scratch.output(&format!("minicc f.ll --costs costs.toml {flags} 2>&1"))
}

#[test]
fn text_and_json_give_each_decision_with_its_place_and_costs() {
    let names = [r#""a\22b""#.to_owned()];
    let (text, json) = (explain(&names, "-c --explain"), explain(&names, "-c --explain=json"));
    let decisions: Vec<Value> = json.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((decisions.len(), text.lines().count()), (2, 2), "{text}");

    for ((decision, text), (line, verdict)) in decisions.iter().zip(text.lines()).zip([(4, "declined"), (3, "taken")]) {
        let facts = ["rule", "function", "file", "line", "column", "taken"].map(|key| decision[key].clone());
        assert_eq!(json!(facts), json!(["unselect", "a\"b", "f.ll", line, 3, verdict == "taken"]));
        let start = format!("f.ll:{line}:3: unselect {verdict} in 'a\\\"b': cycles ");
        let figures = text.strip_prefix(&start).unwrap_or_else(|| panic!("{text}"));
        let figures: Vec<f64> = figures.split([' ', ',']).filter_map(|word| word.parse().ok()).collect();
        let expected = ["before", "after", "work_before", "work_after"].map(|key| decision[key].as_f64().unwrap());
        assert!(figures.len() == 4 && figures.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.01), "{text}");
        assert_eq!(expected[1] < expected[0], verdict == "taken");
    }
}

#[test]
fn the_order_is_the_inputs_for_any_number_of_threads() {
    let names: Vec<_> = (0..200).map(|number| format!("f{number}")).collect();
    let report = explain(&names, "--explain -j5");
    let functions: Vec<_> = report.lines().step_by(2).map(|line| line.split('\'').nth(1).unwrap()).collect();
    assert_eq!(functions, names);
    assert_eq!(report, explain(&names, "--explain -j1"));
}

#[test]
fn a_rule_that_is_off_or_not_asked_says_nothing() {
    for flags in ["", "--explain --disable=unselect", "--explain --disable=combine", "--explain -O0"] {
        assert_eq!(explain(&["f".into()], flags), "", "{flags}");
    }
}

#[test]
fn explaining_leaves_the_code_alone() {
    let names = ["f".to_owned()];
    assert_eq!(explain(&names, "-o -"), explain(&names, "--explain 2>/dev/null && cat f.s"));
}
