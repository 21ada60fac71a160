//! What `ptxas` makes of PTX: SASS, the GPU's machine code.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::cache::cached;
use crate::{Run, Tool};

/// A compute capability. 90 prints as `sm_90`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Architecture(pub u32);

impl Architecture {
    pub const AMPERE: Self = Self(80);
    pub const HOPPER: Self = Self(90);
    /// Those for which the tests run `ptxas`.
    pub const TESTED: [Self; 2] = [Self::AMPERE, Self::HOPPER];
}

impl std::fmt::Display for Architecture {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "sm_{}", self.0)
    }
}

/// How hard `ptxas` optimizes.
#[derive(Clone, Copy, Debug, strum::AsRefStr)]
pub enum Effort {
    #[strum(to_string = "-O0")]
    Least,
    #[strum(to_string = "-O3")]
    Most,
}

/// Runs `ptxas`, for which a warning is an error, and returns the file of machine code that it wrote in `folder`.
pub fn assemble(ptx: &str, architecture: Architecture, effort: Effort, folder: &Path) -> Result<PathBuf> {
    let [source, binary] = ["module.ptx", "module.cubin"].map(|name| folder.join(name));
    fs::write(&source, ptx)?;
    let mut ptxas = Tool::Ptxas.command();
    ptxas.args([effort.as_ref(), &format!("-arch={architecture}"), "--warning-as-error"]);
    // Recursion and indirect calls are no fault of the PTX.
    ptxas.arg("--suppress-stack-size-warning").arg(source).arg("-o").arg(&binary).succeed()?;
    Ok(binary)
}

/// The machine code of one kernel, with the subroutines that `ptxas` put into it.
#[derive(Clone, Debug, Default)]
pub struct Sass {
    /// Without padding, and without the branch to itself that ends each kernel.
    pub instructions: Vec<String>,
    /// How many instructions lie between a backward branch and its target.
    pub in_loops: usize,
    pub registers: usize,
}

impl Sass {
    /// Each kernel of a module by name, after `ptxas -O3` without its loop unrolling.
    pub fn of_module(ptx: &str, architecture: Architecture) -> Result<BTreeMap<String, Self>> {
        let ptx = ptx.replacen(".address_size 64", ".address_size 64\n.pragma \"nounroll\";", 1);
        let folder = cached("gpu/sass", (Tool::Ptxas.command().get_program(), &ptx, architecture), |folder| {
            let binary = assemble(&ptx, architecture, Effort::Most, folder)?;
            Ok(fs::write(folder.join("listing"), Tool::Nvdisasm.command().arg(binary).succeed()?)?)
        })?;
        parse_listing(&fs::read_to_string(folder.join("listing"))?).context("nvdisasm's listing is not as expected")
    }

    fn parse(code: &str, registers: usize) -> Self {
        let (mut instructions, mut is_in_loop, mut labels) = (Vec::new(), Vec::new(), BTreeMap::new());
        for line in code.lines().map(str::trim) {
            if let Some(label) = line.strip_suffix(':') {
                labels.insert(label, instructions.len());
            }
            let Some((_, text)) = line.strip_prefix("/*").and_then(|line| line.split_once("*/")) else { continue };
            let text = text.trim().trim_end_matches(';').trim_end();
            let target = text.split_once("`(").filter(|_| text.contains("BRA"));
            let loop_start = target.and_then(|(_, label)| labels.get(label.trim_end_matches(')')).copied());
            if text == "NOP" || loop_start == Some(instructions.len()) {
                continue;
            }
            instructions.push(text.to_owned());
            is_in_loop.push(false);
            is_in_loop[loop_start.unwrap_or(instructions.len())..].fill(true);
        }
        Self { instructions, in_loops: is_in_loop.into_iter().filter(|&is_in| is_in).count(), registers }
    }
}

fn parse_listing(listing: &str) -> Option<BTreeMap<String, Sass>> {
    // Each such attribute holds the name of its kernel, and then the count.
    let mut registers = BTreeMap::new();
    for attribute in listing.split("nvinfo : EIATTR_REGCOUNT").skip(1) {
        let (name, rest) = attribute.split_once("index@(")?.1.split_once(')')?;
        let count = rest.split_once("0x")?.1.split_whitespace().next()?;
        registers.insert(name, usize::from_str_radix(count, 16).ok()?);
    }
    let sections = listing.split("\t.section\t").filter_map(|section| section.strip_prefix(".text."));
    let kernel = |section: &str| {
        let (name, code) = section.split_once(',')?;
        Some((name.to_owned(), Sass::parse(code, *registers.get(name)?)))
    };
    sections.map(kernel).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loops_are_found_and_padding_is_not_counted() {
        let code = "/*0000*/ @P0 BRA `(.L_1) ;\n.L_0:\n/*0010*/ IADD3 R0, R0, 0x1, RZ ;\n/*0020*/ @P1 BRA `(.L_0) ;\n\
                    .L_1:\n/*0030*/ EXIT ;\n.L_2:\n/*0040*/ BRA `(.L_2);\n/*0050*/ NOP;";
        let sass = Sass::parse(code, 8);
        assert_eq!((sass.instructions.len(), sass.in_loops), (4, 2));
    }
}
