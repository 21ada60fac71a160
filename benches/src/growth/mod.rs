//! How compile time and memory grow when the input of one shape becomes ten times as large.

mod shapes;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use clap::Args;
use runtime_tests::in_scratch_folder;

use crate::statistics::{in_turns, median};
use crate::table::markdown_row;
use crate::usage::{measure, milliseconds};
use crate::{Subject, cpu_name};
use shapes::{SHAPES, Shape};

const FACTOR: usize = 10;

#[derive(Args)]
pub struct Options {
    /// Only the shapes whose names contain one of these
    shapes: Vec<String>,

    /// About how many instructions the smaller input has
    #[arg(long, default_value_t = 20_000, value_name = "N")]
    instructions: usize,

    /// The flags of each column
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true, value_name = "FLAGS,…")]
    #[arg(default_value = "-O2,-O0,-O3,-march=aarch64,-march=nvptx64")]
    columns: Vec<String>,

    /// How often to time each compilation
    #[arg(long, default_value_t = 3, value_name = "N")]
    compiles: usize,

    /// Write the inputs into this folder instead of compiling them
    #[arg(long, value_name = "FOLDER")]
    write: Option<PathBuf>,

    #[command(flatten)]
    subject: Subject,
}

pub fn run(options: &Options) -> Result<()> {
    let is_chosen = |name: &str| options.shapes.is_empty() || options.shapes.iter().any(|part| name.contains(part));
    let mut shapes = SHAPES.iter().filter(|shape| is_chosen(shape.name));
    if let Some(folder) = &options.write {
        return shapes.try_for_each(|shape| write(shape, options.instructions, folder).map(drop));
    }

    let minicc = options.subject.binary()?;
    println!("{}. The larger input's CPU time, its ratio to the smaller one's, and its peak memory.\n", cpu_name()?);
    print!(
        "{}{}",
        markdown_row("Shape", &options.columns),
        markdown_row("---", options.columns.iter().map(|_| "---:"))
    );
    for shape in shapes {
        let cells: Vec<_> = in_scratch_folder(|folder| {
            let inputs = write(shape, options.instructions, folder)?;
            options.columns.iter().map(|flags| compare(&minicc, flags, &inputs, options.compiles)).collect()
        })?;
        print!("{}", markdown_row(shape.name, cells));
    }
    Ok(())
}

/// The smaller and the larger input.
fn write(shape: &Shape, instructions: usize, folder: &Path) -> Result<[PathBuf; 2]> {
    let write = |size| -> Result<PathBuf> {
        let path = folder.join(format!("{}-{size}.ll", shape.name));
        fs::write(&path, (shape.module)(size))?;
        Ok(path)
    };
    Ok([write(instructions)?, write(instructions * FACTOR)?])
}

fn compare(minicc: &Path, flags: &str, inputs: &[PathBuf; 2], compiles: usize) -> Result<String> {
    let mut peak_bytes = 0;
    let mut compile = |input: &PathBuf| {
        let output = input.with_extension(if flags.contains("ptx") { "ptx" } else { "o" });
        let usage = measure(Command::new(minicc).arg("-j1").args(flags.split(' ')).arg(input).arg("-o").arg(output))?;
        peak_bytes = peak_bytes.max(usage.peak_bytes);
        Ok(milliseconds(usage.cpu_time))
    };
    let rounds = (0..compiles).map(|round| in_turns(inputs, round, &mut compile)).collect::<Result<Vec<_>>>()?;
    let typical = |figure: fn(&Vec<f64>) -> f64| median(rounds.iter().map(figure)).unwrap_or(f64::NAN);
    let (time, ratio) = (typical(|times| times[1]), typical(|times| times[1] / times[0]));
    Ok(format!("{time:.0} ms, {ratio:.0}×, {} MiB", peak_bytes >> 20))
}
