//! The two sides of a comparison: the interpreter, in this process, and a compiler under test, in a child.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use ir::Module;
use ir::interp::{ExitStatus, Interpreter, Observer, Options};

use crate::{Run, minicc};

/// A command that runs the IR file given as its last argument.
#[derive(Clone, Debug)]
pub struct Subject {
    program: PathBuf,
    args: Vec<String>,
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

impl Subject {
    pub fn new(program: impl Into<PathBuf>, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { program: program.into(), args: args.into_iter().map(Into::into).collect() }
    }

    /// `minicc --run` at `-O0` and at `-O2`.
    pub fn both_levels(flags: &[String]) -> Vec<Self> {
        let args = |level| flags.iter().map(String::as_str).chain(["-j1", level, "--run"]);
        ["-O0", "-O2"].map(|level| Self::new(minicc(), args(level))).into()
    }

    /// LLVM's JIT, which checks the generator and the interpreter instead of minicc.
    pub fn reference() -> Self {
        Self::new("lli-22", ["-O0"])
    }

    /// What is wrong, and the details, if running `file` does not print `expected`.
    pub fn check(&self, file: &Path, expected: &str) -> Result<Option<(Symptom, String)>> {
        let limit = Duration::from_secs(10) + Duration::from_millis(500) * expected.lines().count() as u32;
        let finished = match Command::new(&self.program).args(&self.args).arg(file).finish_within(limit) {
            Ok(finished) => finished,
            Err(error) if error.is::<io::Error>() => return Err(error),
            Err(_) => return Ok(Some((Symptom::Hang, String::new()))),
        };
        if !finished.status.success() {
            let complaint = finished.stderr.lines().find(|line| !line.is_empty()).unwrap_or_default();
            let complaint = complaint.replace(&*file.to_string_lossy(), "").replace(char::is_numeric, "");
            return Ok(Some((Symptom::Failure(format!("{} {complaint}", finished.status)), finished.stderr)));
        }
        Ok((finished.stdout != expected).then_some((Symptom::WrongOutput, finished.stdout)))
    }

    /// The machine IR of `file`, if the subject is minicc and can compile it.
    pub fn machine_ir(&self, file: &Path) -> Option<String> {
        let flags = self.args.strip_suffix(&["--run".into()])?;
        Command::new(&self.program).args(flags).args(["--emit=mir", "-o", "-"]).arg(file).succeed().ok()
    }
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
