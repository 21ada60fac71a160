//! File tests: a `.ll` file whose comments say what it must compute, compile to, or be refused with.

mod caller;
mod directives;
mod patterns;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use libtest_mimic::Trial;

use self::directives::{Call, Compilation, Expectations, ExpectedError, Main};
use crate::{Cpu, Finished, Route, Run, Via, in_scratch_folder, minicc, trial};

const TIME_LIMIT: Duration = Duration::from_secs(60);

/// The tests that the file at `path` makes: one for all that needs no CPU, and one for each CPU that runs it.
pub fn trials(name: &str, path: &Path) -> Result<Vec<Trial>> {
    let source = fs::read_to_string(path)?;
    let file = path.to_owned();
    let mut trials = vec![trial(name, &[], move || check_without_cpu(&file))];
    if let Ok(expected) = Expectations::parse(&source)
        && (!expected.calls.is_empty() || expected.main.is_some())
    {
        for cpu in cpus_for(name, &expected.flags, &source) {
            let file = path.to_owned();
            trials.push(trial(format!("{name}/on-{cpu}"), &cpu.tools_and(&[]), move || check_on(cpu, &file)));
        }
    }
    Ok(trials)
}

/// A file whose name, flags or code names a CPU runs on that one alone.
fn cpus_for(name: &str, flags: &[String], source: &str) -> Vec<Cpu> {
    let code = source.lines().filter(|line| !line.trim_start().starts_with(';'));
    let texts = code.chain([name]).chain(flags.iter().map(String::as_str));
    let named = [(Cpu::AArch64, "aarch64"), (Cpu::X86_64, "x86")]
        .into_iter()
        .find(|(_, word)| texts.clone().any(|text| text.contains(word)));
    named.map_or(Cpu::ALL.into(), |(cpu, _)| vec![cpu])
}

fn check_without_cpu(path: &Path) -> Result<()> {
    let expected = Expectations::parse(&fs::read_to_string(path)?)?;
    for compilation in &expected.compilations {
        check_compilation(path, &expected.flags, compilation)?;
    }
    if expected.skips_interpreter {
        Ok(())
    } else {
        check_execution(Cpu::HOST, path, &expected, Route::Interpreter, "-O0")
    }
}

fn check_on(cpu: Cpu, path: &Path) -> Result<()> {
    let expected = Expectations::parse(&fs::read_to_string(path)?)?;
    for level in ["-O0", "-O2"] {
        for route in Via::ALL.map(Route::Linked).into_iter().chain((cpu == Cpu::HOST).then_some(Route::Jit)) {
            check_execution(cpu, path, &expected, route, level)?;
        }
    }
    Ok(())
}

fn check_execution(cpu: Cpu, path: &Path, expected: &Expectations, route: Route, level: &str) -> Result<()> {
    let flags: Vec<_> = [level].into_iter().chain(expected.flags.iter().map(String::as_str)).collect();
    in_scratch_folder(|folder| {
        let program = || route.prepare(cpu, &[path.into()], &flags, folder);
        match route {
            Route::Interpreter | Route::Jit => {
                expected.calls.iter().try_for_each(|call| check_call(program()?, call))?
            }
            // Objects take `-O2` and assembly `-O0`, since linking is what takes the time.
            Route::Linked(via)
                if cpu != Cpu::HOST && !expected.calls.is_empty() && (via == Via::Object) == (level == "-O2") =>
            {
                caller::check(cpu, path, &via.compile(cpu, path, &flags, folder)?, &flags, &expected.calls, folder)?;
            }
            Route::Linked(_) => {}
        }
        if let Some(Main { stdout, status }) = &expected.main {
            program()?.finish_within(TIME_LIMIT)?.expect_status(*status)?.expect_stdout(stdout)?;
        }
        Ok(())
    })
    .with_context(|| format!("{route} at {level}"))
}

fn check_call(mut program: Command, call: &Call) -> Result<()> {
    program.args(["--entry", &call.function, "--"]).args(call.arguments.iter().map(ToString::to_string));
    let Finished { command, stdout, .. } = program.finish_within(TIME_LIMIT)?.expect_status(0)?;
    let actual = stdout.trim();
    ensure!(call.result.is(actual), "line {}: {command}\ngave {actual}, not {}", call.line, call.result);
    Ok(())
}

fn check_compilation(path: &Path, common_flags: &[String], compilation: &Compilation) -> Result<()> {
    let mut command = Command::new(minicc());
    command.args(common_flags).args(&compilation.flags).arg(path).args(["-o", "-"]);
    let finished = in_scratch_folder(|folder| {
        if !compilation.costs.is_empty() {
            let table = folder.join("costs.toml");
            fs::write(&table, format!("version = 1\nbase = \"built-in\"\n{}", compilation.costs))?;
            command.arg("--costs").arg(table);
        }
        command.finish_within(TIME_LIMIT)
    })?;
    if let Some(error) = &compilation.error {
        return check_error(path, &finished.expect_status(1)?, error);
    }
    let Finished { command, stdout, stderr, .. } = finished.expect_status(0)?;
    patterns::check(&compilation.patterns, &(stderr + &stdout)).context(command)
}

fn check_error(path: &Path, finished: &Finished, error: &ExpectedError) -> Result<()> {
    let Finished { command, stderr, .. } = finished;
    let place = format!("{}:{}:{}", path.display(), error.line, error.column);
    let is_at_place = stderr.split(&place).skip(1).any(|rest| !rest.starts_with(|next: char| next.is_ascii_digit()));
    ensure!(is_at_place, "{command}\ndoes not name {place}:\n{stderr}");

    // The message may quote the lines around its place, and with them the directive.
    let has_text = stderr.lines().any(|line| line.contains(&error.text) && !line.contains("ERROR:"));
    ensure!(has_text, "{command}\ndoes not say \"{}\":\n{stderr}", error.text);
    Ok(())
}
