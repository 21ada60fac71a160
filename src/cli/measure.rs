//! `--calibrate`, and `--measure`: the cycles that a function is predicted to take, beside those that it takes.

#![allow(unsafe_code)]

use std::ffi::OsStr;
use std::hint::black_box;
use std::mem::transmute;
use std::time::Duration;

use ir::Module;
use targets::cuda::Gpu;
use targets::cycles::{self, Clock, LoopPrediction, Prediction, Profile};
use targets::jit::Jit;
use targets::{Compiler, Processor};

use super::arguments::Arguments;
use super::buffers::Buffers;
use super::entry::Entry;
use super::{files, run};
use crate::Error;
use crate::driver::Driver;

const DURATION: Duration = Duration::from_millis(700);
/// Low enough to miss the neighbours on the core, and high enough not to pick out lucky data.
const QUANTILE: f64 = 0.01;
/// A shorter call is repeated in each trial, since the clock cannot resolve it.
const MIN_TRIAL_CYCLES: f64 = 2000.0;
const MAX_REPEATS: f64 = 64.0;

pub fn calibrate(driver: &Driver, arguments: &Arguments) -> Result<(), Error> {
    let table = match driver.compiler.processor {
        Processor::X86_64(_) | Processor::AArch64(_) => {
            driver.check_host().map(|()| cycles::calibrate(&driver.compiler))?
        }
        Processor::Ptx(_) => Gpu::open().and_then(|gpu| {
            // SAFETY: Calibration writes both its kernels and their launches.
            cycles::calibrate_gpu(&driver.compiler, &gpu.name, &|ptx, launch| unsafe { gpu.run(ptx, launch) })
        }),
    };
    let table = table.map_err(|error| driver.report(error))?;
    files::write(arguments.output.as_deref().unwrap_or("-".as_ref()), table.to_string().as_bytes(), files::Mode::Data)
}

pub fn measure(driver: &mut Driver, arguments: &Arguments, name: &OsStr) -> Result<(), Error> {
    let (module, program) = super::load_program(driver, arguments)?;
    let (mut buffers, words) = Buffers::for_call(module, name, &arguments.program_arguments)?;
    let entry = Entry::new(module, name, &words)?;
    let jit = run::start_jit(driver, arguments, vec![program])?;

    module.used.push(entry.function);
    let mut combined = module.clone();
    driver.generate(&mut combined, Compiler::combine)?;
    super::report(driver, arguments);
    let prediction = predict(driver, jit, combined, &entry, &mut buffers)?;
    let mut clock = Clock::default();
    let measured = time(&mut clock, &mut Call::compile(driver, jit, module, &entry)?, &mut buffers, prediction.cycles);
    let mut report = format!("{}, timed by {}\n", name.display(), clock.source());
    report += &format!("call: predicted {:.1} cycles, measured {measured:.1}\n", prediction.cycles);
    if let Some(hottest) = &prediction.hottest_loop {
        report += &describe_loop(driver, hottest, measured);
    }
    files::print(report.as_bytes())
}

/// Prices the IR that selection gets, with the counts from one call of a copy.
fn predict(
    driver: &Driver,
    jit: &mut Jit,
    mut module: Module,
    entry: &Entry,
    buffers: &mut Buffers,
) -> Result<Prediction, Error> {
    let mut counting = module.clone();
    // Exit handlers may still run the function.
    let profile = Box::leak(Box::new(Profile::instrument(&mut counting, entry.function)));
    buffers.refill();
    Call::compile(driver, jit, &mut counting, entry)?.run();
    driver.generate(&mut module, |compiler, module| compiler.predict(module, profile))
}

/// The cycles of one call. Repeats are fenced, so that they do not overlap, and the cost of calling is taken off.
fn time(clock: &mut Clock, call: &mut Call, buffers: &mut Buffers, expected: f64) -> f64 {
    extern "C" fn nothing(_: *mut u8) {}

    let repeats = (MIN_TRIAL_CYCLES / expected.max(1.0)).ceil().min(MAX_REPEATS);
    let mut empty = Call { wrapper: black_box(nothing), results: Vec::new() };
    let calls = &mut [call, &mut empty];
    let cycles = clock.cycles(calls.len(), DURATION, QUANTILE, |index, stopwatch| {
        if index == 0 {
            buffers.refill();
        }
        stopwatch.time(|| {
            for _ in 0..repeats as u32 {
                calls[index].run();
                Clock::fence();
            }
        })
    });
    (cycles[0] - cycles[1]).max(0.0) / repeats
}

fn describe_loop(
    driver: &Driver,
    &LoopPrediction { loc, iterations, price }: &LoopPrediction,
    measured: f64,
) -> String {
    let place = driver.position(loc).map(|place| format!(" at {place}")).unwrap_or_default();
    format!(
        "hottest loop{place}: {iterations} iterations\n\
         iteration: predicted {price} cycles, measured {:.2}\n\
         bounds: chain {:.2}, issue {:.2}, unit {:.2}, plus {:.2} for mispredictions\n",
        measured / iterations as f64,
        price.chain,
        price.issue,
        price.busiest_unit,
        price.mispredictions,
    )
}

/// A compiled call with all of its arguments.
struct Call {
    wrapper: unsafe extern "C" fn(*mut u8),
    results: Vec<u8>,
}

impl Call {
    fn compile(driver: &Driver, jit: &mut Jit, module: &mut Module, entry: &Entry) -> Result<Self, Error> {
        let name = entry.add_wrapper(module);
        // SAFETY: The user asked to run this program.
        unsafe { driver.add_to(jit, module) }?;
        let address = jit.lookup(name.as_bytes()).expect("the module exports the wrapper");
        // SAFETY: The wrapper has this type.
        let wrapper = unsafe { transmute::<*const u8, unsafe extern "C" fn(*mut u8)>(address) };
        Ok(Self { wrapper, results: entry.result_buffer() })
    }

    fn run(&mut self) {
        // SAFETY: The JIT is never dropped, the buffer has room for the results, and the user answers for the rest.
        unsafe { (self.wrapper)(self.results.as_mut_ptr()) }
    }
}
