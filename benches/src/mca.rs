//! Asks llvm-mca about the main loop of a function's assembly, for either CPU.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use runtime_tests::Run;

use crate::harness::output;

const ITERATIONS: u32 = 300;

/// The cycles for each iteration. `flags` name the processor.
pub fn cycles(assembly: &str, function: &str, flags: &[&str]) -> Result<f64> {
    let lines = assembly.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code).trim());
    let lines = lines.skip_while(|line| line.strip_suffix(':') != Some(function));
    let is_code = |line: &&str| line.ends_with(':') || !line.is_empty() && !line.starts_with('.');
    let lines: Vec<_> = lines.take_while(|line| !line.starts_with(".size")).filter(is_code).collect();
    let mut body = main_loop(&lines).with_context(|| format!("{function} has no loop"))?;
    body.retain(|line| !line.ends_with(':'));

    let path = output("loop.s")?;
    fs::write(&path, body.join("\n") + "\n")?;
    let report =
        Command::new("llvm-mca-22").args(flags).arg(format!("-iterations={ITERATIONS}")).arg(path).succeed()?;
    let total =
        report.lines().find_map(|line| line.strip_prefix("Total Cycles:")).context("llvm-mca gave no cycles")?;
    Ok(total.trim().parse::<f64>()? / f64::from(ITERATIONS))
}

/// The most lines that can all reach one another, so the order of blocks does not matter. An unrolled loop has a
/// shorter one for the rest.
fn main_loop<'a>(lines: &[&'a str]) -> Option<Vec<&'a str>> {
    let edges_from = |(from, line): (usize, &&str)| {
        let (mnemonic, last) = (line.split_whitespace().next(), line.split_whitespace().next_back());
        let next = (!matches!(mnemonic, Some("b" | "jmp" | "ret" | "retq"))).then_some(from + 1);
        let target = lines.iter().position(|line| line.strip_suffix(':') == last);
        next.into_iter().chain(target).map(move |to| (from, to))
    };
    let forward: Vec<_> = lines.iter().enumerate().flat_map(edges_from).collect();
    let backward: Vec<_> = forward.iter().map(|&(from, to)| (to, from)).collect();
    let headers = forward.iter().filter(|(from, to)| to < from).map(|&(_, header)| header);
    let loops = headers.map(|header| &reached(header, &forward) & &reached(header, &backward));
    let longest = loops.filter(|members| !members.is_empty()).max_by_key(BTreeSet::len)?;
    Some(longest.into_iter().map(|index| lines[index]).collect())
}

/// By one edge or more.
fn reached(start: usize, edges: &[(usize, usize)]) -> BTreeSet<usize> {
    let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
    while let Some(line) = pending.pop() {
        pending.extend(edges.iter().filter(|&&(from, to)| from == line && seen.insert(to)).map(|&(_, to)| to));
    }
    seen
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longer_loop_is_the_main_one() {
        let lines = [".La:", "add", "add", "jne .La", "je .Lb", ".Lb:", "jne .Lb", "ret", "jl .La"];
        assert_eq!(main_loop(&lines).unwrap(), lines[..4]);
    }

    #[test]
    fn a_block_out_of_line_belongs_to_its_loop() {
        let lines = [".La:", "cbz x0, .Lc", ".Lb:", "b.ne .La", "ret", ".Lc:", "udiv", "b .Lb"];
        assert_eq!(main_loop(&lines).unwrap(), [&lines[..4], &lines[5..]].concat());
    }
}
