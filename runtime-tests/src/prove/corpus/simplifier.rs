//! The cases of the simplifier's own test. They have a few bits, so that the interpreter can try every argument.

use std::fs;

use anyhow::Result;
use indexmap::IndexSet;
use regex_lite::{Captures, Regex};

use super::from_line;
use crate::prove::{Case, Machine};
use crate::workspace_root;

const FOLDER: &str = "isel/tests/passes/scalar";

/// As they are written, or else scaled so that the widest integer has `width` bits.
pub fn simplifier(width: Option<u32>) -> Result<Vec<Case>> {
    let read = |name| fs::read_to_string(workspace_root().join(FOLDER).join(name));
    let (cases, prelude) = (read("rules.txt")?, read("rules.ll")?);
    let lines = cases.lines().filter(|line| line.contains(" | ") && !line.starts_with('#')).map(str::to_owned);
    let scaler = Scaler {
        types: Regex::new(r"\bi([2-8])\b").expect("it is valid"),
        numbers: Regex::new(r" (-?\d+)").expect("it is valid"),
    };
    let case = |line: String| {
        let text = prelude.clone() + &from_line(&line)?;
        Some(Case { name: format!("`{line}`"), text, machines: vec![Machine::Thorough], only: Some("simplify") })
    };
    let lines: IndexSet<String> = match width {
        Some(width) => lines.flat_map(|line| scaler.variants(&line, width)).collect(),
        None => lines.collect(),
    };
    Ok(lines.into_iter().filter_map(case).collect())
}

struct Scaler {
    types: Regex,
    numbers: Regex,
}

impl Scaler {
    /// A constant may be meant as it is, as a boundary of the type, or as a shift amount. So each reading is tried.
    fn variants(&self, line: &str, new: u32) -> Vec<String> {
        let bits = |found: &Captures| found[1].parse::<u32>().expect("it is a digit");
        let widest = self.types.captures_iter(line).map(|found| bits(&found)).max();
        let Some(old) = widest.filter(|_| !line.contains("ptr")) else { return Vec::new() };
        let line = self.types.replace_all(line, |found: &Captures| format!("i{}", bits(found) * new / old));
        let boundaries =
            |bits: u32| vec![1i128 << (bits - 1), (1 << (bits - 1)) - 1, -1 << (bits - 1), (1 << (bits / 2)) - 1];
        let amounts = |bits: u32| [bits, bits - 1, bits / 2].map(i128::from).to_vec();
        let reading = |from: Vec<i128>, to: Vec<i128>| {
            let scale = |found: &Captures| {
                let index = from.iter().position(|number| number.to_string() == found[1]);
                index.map_or(found[0].to_owned(), |index| format!(" {}", to[index]))
            };
            self.numbers.replace_all(&line, scale).into_owned()
        };
        vec![line.to_string(), reading(boundaries(old), boundaries(new)), reading(amounts(old), amounts(new))]
    }
}
