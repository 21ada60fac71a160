//! The command line. `docs/command-line.md` is its contract.

mod arguments;
mod buffers;
mod build;
mod cc;
mod entry;
mod explain;
mod files;
mod measure;
mod numbers;
mod page;
mod run;
mod settings;

use std::ffi::OsStr;
use std::io::{self, Write};
use std::process::exit;
use std::time::Duration;

use ir::{Module, OwnSections};

use crate::Error;
use crate::driver::Driver;
use arguments::Arguments;
use cc::{Input, Language, Role, Word, dependencies, front_end, queries};

/// As much as the main thread usually has, so that no input depends on which thread gets it.
const STACK_SIZE: usize = 8 << 20;

/// That of any Rust program that panics.
const STATUS_OF_BUG: i32 = 101;

pub fn main() -> ! {
    let outcome = ir::catch_bug(|| Arguments::read(std::env::args_os()).and_then(execute));
    exit(outcome.map_err(|bug| Error::new(bug.message).into_bug()).flatten().unwrap_or_else(|error| {
        tell(&error.to_string().lines().map(|line| format!("{line}\n")).collect::<String>());
        if error.is_bug { STATUS_OF_BUG } else { 1 }
    }))
}

/// Gives the exit status.
fn execute(mut arguments: Arguments) -> Result<i32, Error> {
    let rule_files = arguments.cc.files().filter_map(|input| dependencies::file(input, &arguments));
    let named_rule_file = dependencies::named_file(&arguments.cc).map(Into::into);
    files::refuse_to_overwrite(&arguments, rule_files.chain(named_rule_file).chain(arguments.output.clone()))?;
    // A program that runs in this process gets its signals as an executable would.
    if !arguments.run {
        files::survive_size_limit()?;
    }
    if let Some(outcome) = without_compiling(&arguments) {
        return outcome.map(|()| 0);
    }
    if arguments.inputs.is_empty() && !arguments.cc.has_any_starting(&["-Wl,", "-Xlinker"]) {
        arguments.cc.0.insert(0, Word::File(Input { path: "-".into(), language: Language::Ir }));
    }
    let arguments = &arguments;
    refuse_idle_flags(arguments)?;
    // What lasts until the end is leaked: the system frees it faster.
    let driver = Box::leak(Box::new(settings::driver(arguments)?));
    let threads = rayon::ThreadPoolBuilder::new().num_threads(settings::threads(arguments));
    threads.use_current_thread().stack_size(STACK_SIZE).build_global().map_err(Error::new)?;

    if arguments.calibrate {
        return measure::calibrate(driver, arguments).map(|()| 0);
    }
    if let Some(name) = &arguments.measure {
        return measure::measure(driver, arguments, name).map(|()| 0);
    }
    if arguments.run || arguments.interpret {
        return run::run(driver, arguments);
    }
    build::build(driver, arguments)?;
    report(driver, arguments);
    Ok(0)
}

/// `None` if there is something to compile.
fn without_compiling(arguments: &Arguments) -> Option<Result<(), Error>> {
    let first = |role| arguments.cc.flags().find(|flag| flag.role == role);
    Some(match () {
        _ if arguments.list_rules => files::print(settings::rule_list().as_bytes()),
        _ if let Some(shell) = arguments.completions => files::print(&Arguments::completions(shell)),
        _ if let Some(query) = first(Role::Query) => queries::answer(query, arguments),
        _ if first(Role::Stop).is_some() => front_end::run_alone(arguments),
        _ if arguments.inputs.is_empty() && arguments.cc.has_any(&["-v"]) => queries::describe(arguments),
        _ => return None,
    })
}

/// A flag that asks for other code must have an input that it acts on. A link takes any, as build systems repeat them.
fn refuse_idle_flags(arguments: &Arguments) -> Result<(), Error> {
    let has = |test: fn(Language) -> bool| arguments.cc.files().any(|input| test(input.language));
    let (has_c, has_ir) = (has(Language::needs_front_end), has(|language| language == Language::Ir));
    let extensions = settings::Request::of(arguments)?.extensions;
    if has_ir && !has_c && !extensions.is_empty() {
        return Err(Error::new(format!("'{extensions}' in -mcpu is only for C input; use -mattr")));
    }
    for flag in arguments.cc.flags() {
        let subject = match flag.role {
            Role::Code if has_ir && !has_c => "C input; IR says this in its attributes",
            Role::Assembler if (has_ir || has_c) && !has(Language::is_assembly) => "assembly input",
            _ => continue,
        };
        return Err(Error::new(format!("the flag '{}' is only for {subject}", flag.name())));
    }
    Ok(())
}

/// For when nothing is linked. As with `cc`, the linker's flags may stand idle beside a source file.
fn refuse_linker_inputs(arguments: &Arguments) -> Result<(), Error> {
    let binaries = arguments.cc.files().filter(|input| input.language == Language::Binary);
    let flags = arguments.cc.with_role(&[Role::Linker]).filter(|_| !arguments.cc.has_source());
    let hint = if arguments.run { "; --run takes shared libraries through --load" } else { "" };
    match binaries.map(|input| input.path.to_string_lossy()).chain(flags.map(|flag| flag.name())).next() {
        Some(input) => Err(Error::new(format!("'{input}' is only for linking an executable{hint}"))),
        None => Ok(()),
    }
}

/// Reads the files and links them into one module.
fn load(driver: &mut Driver, arguments: &Arguments, inputs: &[&Input]) -> Result<&'static mut Module, Error> {
    let read = |input: &&Input| {
        let timings = &driver.compiler.options.timings;
        if input.language.is_assembly() {
            return Err(Error::new(format!("'{}' is assembly, which can only be assembled", input.path.display())));
        }
        if input.language.needs_front_end() {
            let text = timings.time("clang", || front_end::to_ir(input, arguments))?;
            return driver.parse_from_front_end(files::name(&input.path), text);
        }
        let (name, text) = timings.time("read", || files::read(&input.path))?;
        driver.parse(name, text)
    };
    let modules = inputs.iter().map(read).collect::<Result<_, _>>()?;
    let module = Box::leak(Box::new(driver.link(modules)?));
    module.own_sections.set(OwnSections::FUNCTIONS, arguments.cc.turns_on("function-sections"));
    module.own_sections.set(OwnSections::DATA, arguments.cc.turns_on("data-sections"));
    Ok(module)
}

/// The program that is to run in this process, with its name.
fn load_program<'a>(driver: &mut Driver, arguments: &'a Arguments) -> Result<(&'static mut Module, &'a OsStr), Error> {
    refuse_linker_inputs(arguments)?;
    let inputs: Vec<_> = arguments.cc.files().collect();
    Ok((load(driver, arguments, &inputs)?, inputs[0].path.as_os_str()))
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
