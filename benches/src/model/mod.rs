//! Checks the cost model: predicted against measured cycles of many loops, with llvm-mca's prediction beside it.

mod plot;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::Args;
use runtime_tests::{Run, workspace_root};

use crate::harness::{Kernel, output};
use crate::mca;
use crate::statistics::median;
use crate::table::markdown_row;
use crate::{Subject, cpu_name};

/// Their time depends on a branch predictor, of which llvm-mca knows nothing.
const WITH_RANDOM_BRANCH: [&str; 2] = ["lanes", "search"];
/// Input and output fit the first-level cache together.
const INPUT_BYTES: &str = "8192";

#[derive(Args)]
pub struct Options {
    /// Predict with this table instead of calibrating one
    #[arg(long, value_name = "FILE")]
    costs: Option<PathBuf>,

    /// How often to measure each loop; the lowest figure counts
    #[arg(long, default_value_t = 3, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,

    /// Where to draw the plot [default: docs/model.svg]
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,

    #[command(flatten)]
    subject: Subject,
}

/// One loop's cycles for each iteration.
struct Case {
    name: String,
    ir: PathBuf,
    function: String,
    measured: f64,
    predicted: f64,
    by_mca: f64,
}

impl Case {
    fn errors(&self) -> [f64; 2] {
        [self.predicted, self.by_mca].map(|cycles| cycles / self.measured - 1.0)
    }
}

pub fn run(options: &Options) -> Result<()> {
    let minicc = options.subject.binary()?;
    let costs = options.costs.clone().map_or_else(|| calibrate(&minicc), Ok)?;
    let compiler = |case: &Case| {
        let mut command = Command::new(&minicc);
        command.arg("--costs").arg(&costs).arg(&case.ir);
        command
    };

    let mut cases = cases()?;
    for round in 1..=options.rounds {
        eprintln!("measuring, round {round} of {}", options.rounds);
        for case in &mut cases {
            let report = compiler(case).args(["--measure", &case.function, "--", INPUT_BYTES]).succeed()?;
            let (predicted, measured) = read_report(&report).with_context(|| format!("no loop in:\n{report}"))?;
            (case.predicted, case.measured) = (predicted, case.measured.min(measured));
        }
    }
    for case in &mut cases {
        case.by_mca =
            mca::cycles(&compiler(case).args(["-S", "-o", "-"]).succeed()?, &case.function, &["-mcpu=native"])?;
    }

    let cpu = cpu_name()?;
    print_table(&cases, &cpu);
    plot::draw(&cases, &cpu, &options.plot.clone().unwrap_or_else(|| workspace_root().join("docs/model.svg")))
}

fn calibrate(minicc: &Path) -> Result<PathBuf> {
    eprintln!("calibrating");
    let path = output("calibrated.toml")?;
    Command::new(minicc).args(["--calibrate", "-o"]).arg(&path).succeed()?;
    Ok(path)
}

fn cases() -> Result<Vec<Case>> {
    let case = |name: &str, ir: &Path, function: &str| Case {
        name: name.to_owned(),
        ir: ir.to_owned(),
        function: function.to_owned(),
        measured: f64::INFINITY,
        predicted: 0.0,
        by_mca: 0.0,
    };
    let kernels = Kernel::all("", &[], |name| !WITH_RANDOM_BRANCH.contains(&name))?;
    let mut cases: Vec<_> = kernels.iter().map(|kernel| case(&kernel.name, &kernel.ir, "kernel")).collect();

    let loops = Kernel::new("model/loops.c".as_ref(), &["-fno-math-errno"])?;
    let text = fs::read_to_string(&loops.ir)?;
    let names =
        text.lines().filter_map(|line| Some(line.strip_prefix("define")?.split_once('@')?.1.split_once('(')?.0));
    cases.extend(names.map(|name| case(&name.replace('_', "-"), &loops.ir, name)));
    Ok(cases)
}

/// The predicted and the measured cycles of an iteration.
fn read_report(report: &str) -> Option<(f64, f64)> {
    let figures = report.lines().find_map(|line| line.strip_prefix("iteration: predicted "))?;
    let (predicted, measured) = figures.split_once(" cycles, measured ")?;
    predicted.parse().ok().zip(measured.parse().ok())
}

fn median_errors(cases: &[Case]) -> [f64; 2] {
    [0, 1].map(|model| median(cases.iter().map(|case| case.errors()[model].abs())).unwrap_or(0.0))
}

fn print_table(cases: &[Case], cpu: &str) {
    println!("{cpu}. Cycles for each iteration of {} loops, with the error in brackets.\n", cases.len());
    print!("{}{}", markdown_row("Loop", ["Measured", "minicc", "llvm-mca"]), markdown_row("---", ["---:"; 3]));
    for case in cases {
        let [own, other] = case.errors().map(|error| format!("({:+.0}%)", 100.0 * error));
        let cells = [
            format!("{:.2}", case.measured),
            format!("{:.2} {own}", case.predicted),
            format!("{:.2} {other}", case.by_mca),
        ];
        print!("{}", markdown_row(&case.name, cells));
    }
    let [own, other] = median_errors(cases).map(|error| format!("**{:.1}%**", 100.0 * error));
    print!("{}", markdown_row("**Median error**", [String::new(), own, other]));
}
