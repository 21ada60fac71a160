//! The machine code that `ptxas` makes of each kernel, from minicc's PTX and from llc's.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::Args;
use runtime_tests::gpu::{Architecture, Kernel, Pairs, Sass, compile_with_llc, compile_with_minicc};

use crate::Subject;
use crate::table::Table;

#[derive(Args)]
pub struct Options {
    /// Glob patterns for the kernels in runtime-tests/gpu-kernels
    #[arg(default_value = "*")]
    kernels: Vec<String>,
    #[command(flatten)]
    subject: Subject,
    /// The compute capability
    #[arg(long, default_value_t = Architecture::HOPPER.0)]
    sm: u32,
    /// Write each kernel's IR, PTX and SASS into this folder
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
    /// More flags for minicc, such as --disable=narrow
    #[arg(last = true)]
    flags: Vec<String>,
}

type Figure = (&'static str, fn(&Sass) -> usize);

const FIGURES: [Figure; 3] = [
    ("SASS instructions", |sass| sass.instructions.len()),
    ("Inside loops", |sass| sass.in_loops),
    ("Registers", |sass| sass.registers),
];

pub fn run(options: &Options) -> Result<()> {
    let minicc = options.subject.binary()?;
    let columns = [vec!["llc".to_owned()], Pairs::SETTINGS.map(|pairs| pairs.to_string()).into()].concat();
    let mut tables = FIGURES.map(|(title, _)| Table::new(title, columns.clone()));
    for pattern in &options.kernels {
        for kernel in Kernel::matching(pattern)? {
            let row = options.measure(&kernel, &minicc, &columns).with_context(|| kernel.name.clone())?;
            for (table, (_, figure)) in tables.iter_mut().zip(FIGURES) {
                let counts: Vec<f64> = row.iter().map(|sass| figure(sass) as f64).collect();
                // A kernel without a loop has no ratio.
                if !counts.contains(&0.0) {
                    table.add(&kernel.name, &[counts]);
                }
            }
        }
    }
    tables.iter().for_each(|table| println!("{table}"));
    Ok(())
}

impl Options {
    /// The kernel's code for each column.
    fn measure(&self, kernel: &Kernel, minicc: &Path, columns: &[String]) -> Result<Vec<Sass>> {
        let architecture = Architecture(self.sm);
        let module = kernel.module("-O2", architecture)?;
        self.keep(&format!("{}.ll", kernel.name), &fs::read_to_string(&module)?)?;

        let mut texts = vec![compile_with_llc(&module, architecture)?];
        for pairs in Pairs::SETTINGS {
            let flags = [&[format!("-mcpu={architecture}"), pairs.to_string()], &self.flags[..]].concat();
            texts.push(compile_with_minicc(minicc, &module, &flags)?);
        }
        let disassemble = |(ptx, column): (&String, &String)| {
            let name = format!("{}.{}", kernel.name, column.trim_start_matches("--pairs="));
            self.keep(&format!("{name}.ptx"), ptx)?;
            let sass = Sass::of_module(ptx, architecture)?.remove("kernel").context("there is no `kernel`")?;
            self.keep(&format!("{name}.sass"), &(sass.instructions.join("\n") + "\n"))?;
            Ok(sass)
        };
        texts.iter().zip(columns).map(disassemble).collect()
    }

    fn keep(&self, name: &str, text: &str) -> Result<()> {
        let Some(folder) = &self.keep else { return Ok(()) };
        fs::create_dir_all(folder)?;
        Ok(fs::write(folder.join(name.replace('/', "-")), text)?)
    }
}
