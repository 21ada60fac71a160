//! File tests: a `.ll` file whose comments say what it must compute, compile to, or be refused with.

mod directives;
mod patterns;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use self::directives::{Call, Compilation, Expectations, ExpectedError, Main};
use crate::{Finished, Route, Run, Via, in_scratch_folder, minicc};

const TIME_LIMIT: Duration = Duration::from_secs(60);

/// Checks every expectation of the file at `path`.
pub fn run(path: &Path) -> Result<()> {
    let expected = Expectations::parse(&fs::read_to_string(path)?)?;
    for compilation in &expected.compilations {
        check_compilation(path, &expected.flags, compilation)?;
    }
    if !expected.skips_interpreter {
        check_execution(path, &expected, Route::Interpreter, "-O0")?;
    }
    for level in ["-O0", "-O2"] {
        for route in [Route::Jit, Route::Linked(Via::Object), Route::Linked(Via::Assembly)] {
            check_execution(path, &expected, route, level)?;
        }
    }
    Ok(())
}

fn check_execution(path: &Path, expected: &Expectations, route: Route, level: &str) -> Result<()> {
    let flags: Vec<_> = [level].into_iter().chain(expected.flags.iter().map(String::as_str)).collect();
    in_scratch_folder(|folder| {
        let program = || route.prepare(&[path.into()], &flags, folder);
        if !matches!(route, Route::Linked(_)) {
            expected.calls.iter().try_for_each(|call| check_call(program()?, call))?;
        }
        if let Some(Main { stdout, status }) = &expected.main {
            program()?.finish_within(TIME_LIMIT)?.expect_status(*status)?.expect_stdout(stdout)?;
        }
        Ok(())
    })
    .with_context(|| format!("{route} at {level}"))
}

fn check_call(mut program: Command, call: &Call) -> Result<()> {
    program.args(["--entry", &call.function, "--"]).args(&call.arguments);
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
