//! The two sides of a comparison: the interpreter, in this process, and a compiler under test, in a child.

use std::fmt;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use ir::Module;
use ir::interp::{ExitStatus, Interpreter, Observer, Options};
use tempfile::NamedTempFile;

use crate::gpu::{self, Architecture, Device, Effort, Pairs};
use crate::{Run, minicc};

/// A command that runs the IR file given as its last argument.
#[derive(Clone, Debug)]
pub struct Subject {
    program: PathBuf,
    args: Vec<String>,
    /// If set, the command only compiles. Its PTX must pass `ptxas` for these architectures, and is then run.
    ptx_for: Option<&'static [Architecture]>,
}

/// How a subject went wrong, in a form that stays the same while the program is reduced.
#[derive(Clone, Debug, PartialEq, Eq, strum::Display)]
pub enum Symptom {
    #[strum(to_string = "prints the wrong result")]
    WrongOutput,
    #[strum(to_string = "does not finish")]
    Hang,
    /// The exit status and the first line of the complaint, without its numbers.
    #[strum(to_string = "fails with {0}")]
    Failure(String),
}

/// A symptom, and what the subject printed.
type Finding = (Symptom, String);

impl Subject {
    pub fn new(program: impl Into<PathBuf>, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { program: program.into(), args: args.into_iter().map(Into::into).collect(), ptx_for: None }
    }

    /// `minicc --run` at `-O0` and at `-O2`.
    pub fn both_levels(flags: &[String]) -> Vec<Self> {
        let args = |level| flags.iter().map(String::as_str).chain(["-j1", level, "--run"]);
        ["-O0", "-O2"].map(|level| Self::new(minicc(), args(level))).into()
    }

    /// PTX at `-O0`, and at `-O2` with each setting of `--pairs`. Only the default goes through `ptxas`, which is slow.
    pub fn ptx(flags: &[String]) -> Vec<Self> {
        let subject = |level, pairs: Pairs, architectures: &'static [Architecture]| {
            let args = ["-j1", "-march=nvptx64", "-S", "-o", "-", level].map(String::from);
            let args = flags.iter().cloned().chain(args).chain([pairs.to_string()]);
            Self { ptx_for: Some(architectures), ..Self::new(minicc(), args) }
        };
        vec![
            subject("-O0", Pairs::Auto, &[]),
            subject("-O2", Pairs::None, &[]),
            subject("-O2", Pairs::All, &[]),
            subject("-O2", Pairs::Auto, &Architecture::TESTED),
        ]
    }

    /// LLVM's JIT, which checks the generator and the interpreter instead of minicc.
    pub fn reference() -> Self {
        Self::new("lli-22", ["-O0"])
    }

    /// What is wrong, and the details, if running `file` does not print `expected`.
    pub fn check(&self, file: &Path, expected: &str) -> Result<Option<Finding>> {
        let Some(architectures) = self.ptx_for else {
            return Ok(self.stdout(file, expected)?.map_or_else(Some, |output| compare(output, expected)));
        };
        let kernel = NamedTempFile::with_suffix(".ll")?;
        fs::write(&kernel, gpu::as_kernel(&fs::read_to_string(file)?))?;
        let check_ptx = |ptx: String| {
            check_ptx(&ptx, architectures, expected).unwrap_or_else(|error| {
                let complaint = error.root_cause().to_string();
                let complaint = complaint.lines().find(|line| line.starts_with("ptxas")).unwrap_or(&complaint);
                let complaint = complaint.rsplit_once("; ").map_or(complaint, |(_, reason)| reason);
                Some((Symptom::Failure(complaint.replace(char::is_numeric, "")), format!("{error:#}")))
            })
        };
        Ok(self.stdout(kernel.path(), expected)?.map_or_else(Some, check_ptx))
    }

    fn stdout(&self, file: &Path, expected: &str) -> Result<Result<String, Finding>> {
        let limit = Duration::from_secs(10) + Duration::from_millis(500) * expected.lines().count() as u32;
        let finished = match Command::new(&self.program).args(&self.args).arg(file).finish_within(limit) {
            Ok(finished) => finished,
            Err(error) if error.is::<io::Error>() => return Err(error),
            Err(_) => return Ok(Err((Symptom::Hang, String::new()))),
        };
        if !finished.status.success() {
            let complaint = finished.stderr.lines().find(|line| !line.is_empty()).unwrap_or_default();
            let complaint = complaint.replace(&*file.to_string_lossy(), "").replace(char::is_numeric, "");
            return Ok(Err((Symptom::Failure(format!("{} {complaint}", finished.status)), finished.stderr)));
        }
        Ok(Ok(finished.stdout))
    }

    /// The machine IR of `file`, if the subject is minicc and can compile it.
    pub fn machine_ir(&self, file: &Path) -> Option<String> {
        let flags = self.args.strip_suffix(&["--run".into()])?;
        Command::new(&self.program).args(flags).args(["--emit=mir", "-o", "-"]).arg(file).succeed().ok()
    }
}

fn compare(output: String, expected: &str) -> Option<Finding> {
    (output != expected).then_some((Symptom::WrongOutput, output))
}

fn check_ptx(ptx: &str, architectures: &[Architecture], expected: &str) -> Result<Option<Finding>> {
    for &architecture in architectures {
        gpu::assemble(ptx, architecture, Effort::Least, tempfile::tempdir()?.path())?;
    }
    for device in Device::all_for(Architecture::AMPERE)? {
        if let Some(finding) = compare(gpu::output_of_kernel(ptx, expected.lines().count(), device)?, expected) {
            return Ok(Some(finding));
        }
    }
    Ok(None)
}

impl fmt::Display for Subject {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}", self.program.file_name().unwrap_or_default().display(), self.args.join(" "))
    }
}

/// What `main` prints in the interpreter. It must return 0.
pub(crate) fn output(module: &Module, options: Options, observer: Observer) -> Result<String> {
    let (mut stdout, mut stderr) = (Vec::new(), io::sink());
    let status = Interpreter::with_options(module, options, &mut stdout, &mut stderr).and_then(|mut interpreter| {
        interpreter.observe(observer);
        interpreter.run_main(&["program"])
    });
    let status = status.map_err(|error| anyhow!("the interpreter says: {}", error.message))?;
    ensure!(status == ExitStatus::Exited(0), "the program ends with status {}", status.code());
    Ok(String::from_utf8(stdout)?)
}

/// What `main` prints, if the module is valid and that depends on nothing which LLVM leaves open.
pub fn defined_output(module: &Module) -> Result<String> {
    ir::verify::module(module).map_err(|error| anyhow!("the verifier says: {}", error.message))?;
    let usual = Options { step_limit: Some(100_000 * module.functions.len() as u64), ..Options::default() };
    let unusual = Options { junk: !usual.junk, unusual_nans: true, ..usual };
    let [first, second] = [usual, unusual].map(|options| output(module, options, &mut |_, _, _| ()));
    let (first, second) = (first?, second?);
    ensure!(first == second, "the output depends on undef, on an address or on the bits of a NaN");
    Ok(first)
}
