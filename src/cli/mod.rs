//! The command line. `docs/command-line.md` is its contract.

mod arguments;
mod buffers;
mod build;
mod entry;
mod explain;
mod files;
mod linker;
mod measure;
mod numbers;
mod run;
mod settings;

use std::io::{self, Write};
use std::path::Path;
use std::process::exit;
use std::time::Duration;

use ir::Module;

use crate::Error;
use crate::driver::Driver;
use arguments::Arguments;

/// As much as the main thread usually has, so that no input depends on which thread gets it.
const STACK_SIZE: usize = 8 << 20;

pub fn main() -> ! {
    let outcome = match Arguments::read(std::env::args_os()) {
        Ok(arguments) => execute(&arguments).map_err(|error| format!("{error}\n")),
        Err(usage) if usage.use_stderr() => Err(usage.to_string()),
        Err(help) => help.exit(),
    };
    exit(outcome.unwrap_or_else(|report| {
        tell(&report);
        1
    }))
}

/// Gives the exit status.
fn execute(arguments: &Arguments) -> Result<i32, Error> {
    if arguments.list_rules {
        return files::print(settings::rule_list().as_bytes()).map(|()| 0);
    }
    // What lasts until the end is leaked: the system frees it faster.
    let driver = Box::leak(Box::new(settings::driver(arguments)?));
    let inputs = Inputs::sort(arguments)?;
    let threads = rayon::ThreadPoolBuilder::new().num_threads(arguments.threads.map_or(0, usize::from));
    threads.use_current_thread().stack_size(STACK_SIZE).build_global().map_err(Error::new)?;

    if arguments.calibrate {
        return measure::calibrate(driver, arguments).map(|()| 0);
    }
    if let Some(name) = &arguments.measure {
        return measure::measure(driver, arguments, &inputs, name).map(|()| 0);
    }
    if arguments.run || arguments.interpret {
        return run::run(driver, arguments, &inputs);
    }
    build::build(driver, arguments, &inputs)?;
    report(driver, arguments);
    Ok(0)
}

/// The input files, by what takes them.
struct Inputs<'a> {
    modules: Vec<&'a Path>,
    for_linker: Vec<&'a Path>,
}

impl<'a> Inputs<'a> {
    fn sort(arguments: &'a Arguments) -> Result<Self, Error> {
        let mut inputs = Self { modules: Vec::new(), for_linker: Vec::new() };
        for path in &arguments.inputs {
            match path.extension().and_then(|extension| extension.to_str()) {
                Some("o" | "a" | "so") => inputs.for_linker.push(path),
                Some("c" | "i" | "cc" | "cpp") => {
                    let path = path.display();
                    return Err(Error::new(format!(
                        "C input is not supported; run 'clang -O2 -S -emit-llvm {path}' first"
                    )));
                }
                _ => inputs.modules.push(path),
            }
        }
        if arguments.inputs.is_empty() {
            inputs.modules.push("-".as_ref());
        }
        Ok(inputs)
    }

    /// For when no executable is linked.
    fn refuse_linker_inputs(&self, arguments: &Arguments) -> Result<(), Error> {
        let flags = [("-l", &arguments.libraries), ("-L", &arguments.library_paths)];
        let flags = flags.into_iter().filter_map(|(flag, values)| Some(format!("{flag}{}", values.first()?.display())));
        let hint = if arguments.run { "; --run takes shared libraries through --load" } else { "" };
        match self.for_linker.iter().map(|path| path.display().to_string()).chain(flags).next() {
            Some(input) => Err(Error::new(format!("'{input}' is only for linking an executable{hint}"))),
            None => Ok(()),
        }
    }
}

/// Reads the files and links them into one module.
fn load(driver: &mut Driver, paths: &[&Path]) -> Result<&'static mut Module, Error> {
    let read = |path: &&Path| {
        let (name, text) = driver.compiler.options.timings.time("read", || files::read(path))?;
        driver.parse(name, text)
    };
    let modules = paths.iter().map(read).collect::<Result<_, _>>()?;
    Ok(Box::leak(Box::new(driver.link(modules)?)))
}

/// Prints what was asked for about the compilation that has just ended.
fn report(driver: &Driver, arguments: &Arguments) {
    if let Some(form) = arguments.explain {
        tell(&explain::report(driver, form));
    }
    report_timings(driver);
}

/// Prints nothing unless the times were recorded.
fn report_timings(driver: &Driver) {
    let mut stages = driver.compiler.options.timings.totals();
    if !stages.is_empty() {
        let total: Duration = stages.iter().map(|stage| stage.1).sum();
        stages.push(("total", total));
        let row = |(name, time): (&str, Duration)| {
            format!("{:10.2} ms {:6.1}%  {name}\n", time.as_secs_f64() * 1e3, time.div_duration_f64(total) * 1e2)
        };
        tell(&stages.into_iter().map(row).collect::<String>());
    }
}

/// Writes to standard error. If that fails, there is nowhere left to say so.
fn tell(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}
