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

use super::passes;
use crate::gpu::{self, Architecture, Device, Effort, Pairs};
use crate::{Cpu, Run, minicc, parse_file};

/// A command that takes an IR file as its last argument.
#[derive(Clone, Debug)]
pub struct Subject {
    program: PathBuf,
    args: Vec<String>,
    product: Product,
}

/// What a subject's command makes of the file.
#[derive(Clone, Copy, Debug)]
enum Product {
    /// The program's output: it runs the file itself.
    Output,
    /// An object, to be linked and run.
    Object(Cpu),
    /// PTX, which must pass `ptxas` for these architectures, and is then run.
    Ptx(&'static [Architecture]),
    /// The module after each pass. There is no command: the passes run in this process.
    Stages,
}

/// How a subject went wrong, in a form that stays the same while the program is reduced.
#[derive(Clone, Debug, PartialEq, Eq, strum::Display)]
pub enum Symptom {
    #[strum(to_string = "prints the wrong result")]
    WrongOutput,
    #[strum(to_string = "goes wrong after the pass `{0}`")]
    WrongAfter(&'static str),
    #[strum(to_string = "does not finish")]
    Hang,
    /// The exit status and the first line of the complaint, without its numbers.
    #[strum(to_string = "fails with {0}")]
    Failure(String),
}

/// A symptom, and what the subject printed.
pub(super) type Finding = (Symptom, String);

impl Subject {
    pub fn new(program: impl Into<PathBuf>, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { program: program.into(), args: args.into_iter().map(Into::into).collect(), product: Product::Output }
    }

    /// minicc at `-O0` and at `-O2`: its JIT on the host, and else its objects.
    pub fn both_levels(cpu: Cpu, flags: &[String]) -> Vec<Self> {
        let (mode, product) = if cpu == Cpu::HOST { ("--run", Product::Output) } else { ("-c", Product::Object(cpu)) };
        let args = |level: &str| [flags, &[cpu.march(), "-j1".into(), level.into(), mode.into()]].concat();
        ["-O0", "-O2"].map(|level| Self { product, ..Self::new(minicc(), args(level)) }).into()
    }

    /// PTX at `-O0`, and at `-O2` with each setting of `--pairs`. Only the default goes through `ptxas`, which is slow.
    pub fn ptx(flags: &[String]) -> Vec<Self> {
        let subject = |level, pairs: Pairs, architectures: &'static [Architecture]| {
            let args = ["-j1", "-march=nvptx64", "-S", "-o", "-", level].map(String::from);
            let args = flags.iter().cloned().chain(args).chain([pairs.to_string()]);
            Self { product: Product::Ptx(architectures), ..Self::new(minicc(), args) }
        };
        vec![
            subject("-O0", Pairs::Auto, &[]),
            subject("-O2", Pairs::None, &[]),
            subject("-O2", Pairs::All, &[]),
            subject("-O2", Pairs::Auto, &Architecture::TESTED),
        ]
    }

    /// The interpreter, after each pass of the optimizer.
    pub fn each_pass() -> Self {
        Self { product: Product::Stages, ..Self::new("interpreter", ["after each pass"]) }
    }

    /// LLVM's JIT, which checks the generator and the interpreter instead of minicc.
    pub fn reference() -> Self {
        Self::new("lli-22", ["-O0"])
    }

    /// What is wrong, and the details, if running `file` does not print `expected`.
    pub fn check(&self, file: &Path, expected: &str) -> Result<Option<Finding>> {
        let printed = match self.product {
            Product::Output => stdout(&mut self.command(file), file, expected)?,
            Product::Object(cpu) => self.link_and_run(cpu, file, expected)?,
            Product::Stages => return Ok(passes::check(parse_file(file)?, expected)),
            Product::Ptx(architectures) => return self.check_as_kernel(architectures, file, expected),
        };
        Ok(printed.map_or_else(Some, |output| compare(output, expected)))
    }

    fn command(&self, file: &Path) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.args).arg(file);
        command
    }

    fn link_and_run(&self, cpu: Cpu, file: &Path, expected: &str) -> Result<Result<String, Finding>> {
        let folder = tempfile::tempdir()?;
        let object = folder.path().join("program.o");
        if let Err(finding) = stdout(self.command(file).arg("-o").arg(&object), file, expected)? {
            return Ok(Err(finding));
        }
        match cpu.link([&object], &object.with_extension("")) {
            Ok(mut program) => stdout(&mut program, file, expected),
            Err(error) if error.is::<io::Error>() => Err(error),
            Err(error) => Ok(Err((Symptom::Failure("an error of the linker".into()), format!("{error:#}")))),
        }
    }

    fn check_as_kernel(&self, architectures: &[Architecture], file: &Path, expected: &str) -> Result<Option<Finding>> {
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
        Ok(stdout(&mut self.command(kernel.path()), kernel.path(), expected)?.map_or_else(Some, check_ptx))
    }

    /// The machine IR of `file`, if the subject is minicc for a CPU and can compile it.
    pub fn machine_ir(&self, file: &Path) -> Option<String> {
        let (_, flags) = self.args.split_last().filter(|(mode, _)| ["--run", "-c"].contains(&mode.as_str()))?;
        Command::new(&self.program).args(flags).args(["--emit=mir", "-o", "-"]).arg(file).succeed().ok()
    }
}

/// What a step on the way from `file` to `expected` prints, or how it fails.
fn stdout(command: &mut Command, file: &Path, expected: &str) -> Result<Result<String, Finding>> {
    let limit = Duration::from_secs(10) + Duration::from_millis(500) * expected.lines().count() as u32;
    let finished = match command.finish_within(limit) {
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

/// More steps than a generated module takes.
pub(super) fn step_limit(module: &Module) -> u64 {
    100_000 * module.functions.len() as u64
}

/// What `main` prints, if the module is valid and that depends on nothing which LLVM leaves open.
pub fn defined_output(module: &Module) -> Result<String> {
    ir::verify::module(module).map_err(|error| anyhow!("the verifier says: {}", error.message))?;
    let usual = Options { step_limit: Some(step_limit(module)), ..Options::default() };
    let unusual = Options { junk: !usual.junk, unusual_nans: true, ..usual };
    let [first, second] = [usual, unusual].map(|options| output(module, options, &mut |_, _, _| ()));
    let (first, second) = (first?, second?);
    ensure!(first == second, "the output depends on undef, on an address or on the bits of a NaN");
    Ok(first)
}
