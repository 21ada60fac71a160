//! `--run` and `--interpret`: the program becomes this process.

#![allow(unsafe_code)]

use std::ffi::OsStr;
use std::io;
use std::iter::zip;
use std::mem::transmute;

use ir::interp::Interpreter;
use ir::{GlobalId, Linkage, Module, Shape, Type};
use targets::jit::Jit;

use super::arguments::Arguments;
use super::entry::{Entry, find_function};
use super::files;
use crate::Error;
use crate::driver::Driver;

/// What is called once the constructors have run.
enum Start {
    Main { function: GlobalId, has_status: bool },
    Entry(Entry),
}

/// Gives the exit status.
pub fn run(driver: &mut Driver, arguments: &Arguments) -> Result<i32, Error> {
    let (module, program) = super::load_program(driver, arguments)?;
    let mut argv = vec![program];
    let start = match &arguments.entry {
        Some(name) => Start::Entry(Entry::new(module, name, &arguments.program_arguments)?),
        None => {
            argv.extend(arguments.program_arguments.iter().map(|argument| argument.as_os_str()));
            find_main(driver, module)?
        }
    };
    // SAFETY: No handler is involved. Rust's start-up code ignores the signal, but C programs count on dying from it.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
    if arguments.run {
        compile_and_call(driver, arguments, module, start, argv)
    } else {
        interpret(driver, module, start, argv)
    }
}

fn find_main(driver: &Driver, module: &Module) -> Result<Start, Error> {
    let (function, declaration) = find_function(module, "main".as_ref())?;
    let (params, result) = (&declaration.signature.params, &declaration.signature.result.shape);
    let offered = [Type::I32, Type::PTR, Type::PTR].map(Shape::Value);
    let has_status = matches!(result, Shape::Value(ty) if ty.is_int() && (8..=64).contains(&ty.bits()));
    let takes_offered =
        params.len() <= offered.len() && zip(params, &offered).all(|(param, shape)| param.shape == *shape);
    if !takes_offered || !(has_status || *result == Shape::Void) {
        let message = "'main' does not have the type of C's; --entry calls any function";
        return Err(driver.report(ir::Diagnostic::new(module.globals[function].loc, message)));
    }
    Ok(Start::Main { function, has_status })
}

/// A JIT with the libraries of `--load`.
pub fn start_jit(driver: &Driver, arguments: &Arguments, argv: Vec<&OsStr>) -> Result<&'static mut Jit, Error> {
    // The program's threads and exit handlers need its code until the process ends.
    let jit = Box::leak(Box::new(Jit::new(argv)));
    // A debugger may also attach later, or be given the core file.
    (jit.registers_with_gdb, jit.writes_perf_map) = (true, arguments.perf_map);
    for library in &arguments.load {
        // A file of this name goes before the system's search for one.
        let path = library.canonicalize().unwrap_or_else(|_| library.clone());
        // SAFETY: The user asked for this library.
        unsafe { jit.load_library(&path) }.map_err(|error| driver.report(error))?;
    }
    Ok(jit)
}

/// The C library's `exit` then runs the exit handlers and the destructors, and flushes its streams.
fn compile_and_call(
    driver: &Driver,
    arguments: &Arguments,
    module: &mut Module,
    start: Start,
    argv: Vec<&OsStr>,
) -> Result<i32, Error> {
    let jit = start_jit(driver, arguments, argv)?;
    let name = match &start {
        Start::Entry(entry) => entry.add_wrapper(module),
        Start::Main { function, .. } => {
            module.globals[*function].linkage = Linkage::External;
            "main".to_owned()
        }
    };
    // SAFETY: The user asked to run this program.
    unsafe { driver.add_to(jit, module) }?;
    super::report(driver, arguments);

    let address = jit.lookup(name.as_bytes()).expect("the module exports the function");
    match start {
        Start::Main { has_status, .. } => {
            // SAFETY: `find_main` checked the function's type.
            let status = unsafe { jit.call_main(address) };
            Ok(if has_status { status } else { 0 })
        }
        Start::Entry(entry) => {
            // SAFETY: The wrapper has this type, and the buffer has room for what it stores.
            let results = entry.results_of(|buffer| unsafe {
                transmute::<*const u8, extern "C" fn(*mut u8)>(address)(buffer.as_mut_ptr());
                // What the function printed comes before its result.
                libc::fflush(std::ptr::null_mut());
            });
            files::print(entry.format(&results).as_bytes()).map(|()| 0)
        }
    }
}

fn interpret(driver: &Driver, module: &Module, start: Start, argv: Vec<&OsStr>) -> Result<i32, Error> {
    super::report_timings(driver);
    let report = |error| driver.report(error);
    let (mut stdout, mut stderr) = (io::stdout(), io::stderr());
    let mut interpreter = Interpreter::new(module, &mut stdout, &mut stderr).map_err(report)?;
    let Start::Entry(entry) = start else {
        let argv: Vec<_> = argv.into_iter().map(OsStr::as_encoded_bytes).collect();
        return Ok(interpreter.run_main(&argv).map_err(report)?.code().into());
    };
    interpreter.run_constructors().map_err(report)?;
    let results = interpreter.call(entry.function, &entry.arguments).map_err(report)?;
    files::print(entry.format(&results).as_bytes())?;
    interpreter.run_destructors().map_err(report).map(|()| 0)
}
