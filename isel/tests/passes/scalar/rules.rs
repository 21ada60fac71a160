//! Each rule of `simplify` and its near misses, from `rules.txt`.

use super::checked;
use crate::harness::function;

const PRELUDE: &str = include_str!("rules.ll");

/// The instructions of the last function on one line, without the `ret` of `%r`.
fn body(module: &ir::Module) -> String {
    let text = ir::text::print(module);
    let lines = text.lines().skip_while(|line| !line.starts_with("define")).skip(2).take_while(|&line| line != "}");
    let lines =
        lines.map(str::trim).filter(|line| !(line.is_empty() || line.starts_with("ret") && line.ends_with("%r")));
    lines.collect::<Vec<_>>().join("; ")
}

#[test]
fn each_rule_gives_its_form_and_keeps_the_result() {
    let lines: Vec<&str> =
        include_str!("rules.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let mut wrong = Vec::new();
    for case in lines.chunks(2) {
        let (types, before) = case[0].split_once(" | ").unwrap();
        let (params, result) = types.split_once(" -> ").unwrap();
        let text = PRELUDE.to_owned()
            + &function(result, &params.split(", ").collect::<Vec<_>>(), &before.replace("; ", "\n"));
        let after = body(&checked(&text, &["simplify"]).unwrap_or_else(|| panic!("never defined: {before}")));
        let after = if after == body(&crate::harness::parse(&text)) { "unchanged" } else { &after };
        if after != case[1].trim() {
            wrong.push(format!("{}\n    {after}", case[0]));
        }
    }
    assert!(wrong.is_empty(), "these came out otherwise:\n{}", wrong.join("\n"));
}
