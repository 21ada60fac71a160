//! Asks llvm-mca about a loop of minicc's assembly.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use runtime_tests::Run;

use crate::harness::output;

const ITERATIONS: u32 = 300;

/// The cycles for each iteration of the function's main loop, on this processor.
pub fn cycles(assembly: &str, function: &str) -> Result<f64> {
    let lines = assembly.lines().skip_while(|line| line.strip_suffix(':') != Some(function));
    let lines: Vec<_> = lines.take_while(|line| !line.trim_start().starts_with(".size")).collect();
    let body = main_loop(&lines).with_context(|| format!("{function} has no loop"))?;
    let instructions: Vec<_> = body.iter().copied().filter(|line| !line.trim_start().starts_with('.')).collect();

    let path = output("loop.s")?;
    fs::write(&path, instructions.join("\n") + "\n")?;
    let report =
        Command::new("llvm-mca-22").args(["-mcpu=native", &format!("-iterations={ITERATIONS}")]).arg(path).succeed()?;
    let total =
        report.lines().find_map(|line| line.strip_prefix("Total Cycles:")).context("llvm-mca gave no cycles")?;
    Ok(total.trim().parse::<f64>()? / f64::from(ITERATIONS))
}

/// The longest stretch from a label to a conditional jump back to it. An unrolled loop has a shorter one for the rest.
fn main_loop<'a>(lines: &'a [&str]) -> Option<&'a [&'a str]> {
    let stretch = |(end, line): (usize, &&str)| {
        let (mnemonic, label) = line.trim().split_once(char::is_whitespace)?;
        (mnemonic.starts_with('j') && mnemonic != "jmp").then_some(())?;
        let start = lines[..end].iter().position(|line| line.strip_suffix(':') == Some(label.trim()))?;
        Some(&lines[start..=end])
    };
    let has_return = |body: &[&str]| body.iter().any(|line| line.trim().starts_with("ret"));
    lines.iter().enumerate().filter_map(stretch).filter(|body| !has_return(body)).max_by_key(|body| body.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longer_loop_is_the_main_one() {
        let lines = [".La:", "\tadd", "\tadd", "\tjne .La", "\tje .Lb", ".Lb:", "\tjne .Lb", "\tret", "\tjl .La"];
        assert_eq!(main_loop(&lines), Some(&lines[..4]));
    }
}
