//! Runs the table of passes over a module.
//!
//! Functions go through the heavy passes in waves, callees first. Those of one wave run in parallel and read only the
//! waves before, so the result is the same for any number of threads.

use std::mem::take;
use std::sync::Mutex;

use rayon::iter::{ParallelBridge, ParallelIterator};
use rustc_hash::{FxHashMap, FxHashSet};

use super::inline::Callees;
use super::table::{self, ModulePass, Pass};
use super::{Subject, call_graph, constant_globals, loops, promote};
use crate::{Activity, FnAttrs, Function, GlobalId, GlobalKind, Module, drop_unused_definitions, verify};

/// Which functions go through the heavy passes. None that is `optnone` does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// Only what is `alwaysinline` is inlined.
    Nowhere,
    /// Those that no optimizer has seen yet.
    WhereNeeded,
    Everywhere,
}

/// Chooses and watches the passes.
pub trait Driver: Sync {
    /// Whether the optional pass of this name runs.
    fn enables(&self, pass: &str) -> bool;

    fn time(&self, _pass: &'static str, work: &mut dyn FnMut()) {
        work();
    }

    /// Sees a function after the pass in this row of a table.
    fn observe(&self, _row: usize, _pass: &'static str, _func: &Function) {}
}

/// Runs the heavy passes, and says whether there was any work for them. Each global keeps its number; one that has
/// become needless is left as a declaration.
pub fn optimize(module: &mut Module, effort: Effort, driver: &dyn Driver) -> bool {
    let tables = choose(module, effort);
    if tables.is_empty() {
        return false;
    }
    run_on_module(table::REMOVE_UNUSED, driver, || drop_unused_definitions(module));
    run_on_module(table::CONSTANT_GLOBALS, driver, || constant_globals::run(module));
    loops::idioms::spare_library(module);

    let (mut callees, mut pending) = (Callees::new(module), Vec::new());
    let order: Vec<GlobalId> = module.functions.iter().map(|func| func.id).collect();
    for func in take(&mut module.functions) {
        if tables.contains_key(&func.id) { pending.push(func) } else { callees.add(func) }
    }
    for wave in call_graph::waves(module, pending, |func| callees.is_worth_waiting_for(module, func)) {
        let run = |mut func: Function| {
            let inferred = run_table(tables[&func.id], Subject::new(&mut func, module, &callees), driver);
            (func, inferred)
        };
        for (func, inferred) in wave.into_iter().par_bridge().map(run).collect::<Vec<_>>() {
            if let GlobalKind::Function(declaration) = &mut module.globals[func.id].kind {
                declaration.attrs |= inferred;
            }
            callees.add(func);
        }
    }
    module.functions = order.into_iter().filter_map(|id| callees.take(id)).collect();

    run_on_module(table::REMOVE_UNUSED, driver, || drop_unused_definitions(module));
    true
}

/// Runs the light passes.
pub fn run(module: &Module, func: &mut Function, driver: &dyn Driver) {
    run_table(table::LIGHT, Subject::new(func, module, &Callees::default()), driver);
}

/// Runs all passes, and shows `check` the module after each one that ran, with the pass's name. Each stage must behave
/// as the one before, so a test that interprets them finds the pass that is to blame for a wrong result.
pub fn stages(module: &mut Module, effort: Effort, mut check: impl FnMut(&'static str, &Module)) {
    let (recorder, mut stage) = (Recorder::default(), module.clone());
    optimize(module, effort, &recorder);
    recorder.replay(&mut stage, &mut check);
    check(table::REMOVE_UNUSED.0, module);

    module.functions.iter().for_each(|func| run(module, &mut func.clone(), &recorder));
    recorder.replay(module, &mut check);
}

/// LLVM leaves no stack object that is only loaded and stored, and a front end leaves many. Where most code has them,
/// the few functions without are as raw.
fn choose(module: &Module, effort: Effort) -> FxHashMap<GlobalId, &'static [Pass]> {
    let has = |func: &Function, attr| module.declaration(func.id).attrs.contains(attr);
    let is_open = |func: &Function| effort != Effort::Nowhere && !has(func, FnAttrs::OPTNONE);
    let (raw, ripe): (Vec<_>, Vec<_>) =
        module.functions.iter().filter(|func| is_open(func)).partition(|func| promote::has_work(func));
    let size = |functions: &[&Function]| functions.iter().map(|func| func.inst_bound()).sum::<usize>();
    let takes_all = effort == Effort::Everywhere || size(&raw) > size(&ripe);
    let mut tables: FxHashMap<_, _> =
        raw.iter().chain(ripe.iter().filter(|_| takes_all)).map(|func| (func.id, table::HEAVY)).collect();

    let forced: FxHashSet<_> =
        module.functions.iter().filter(|func| has(func, FnAttrs::ALWAYSINLINE)).map(|func| func.id).collect();
    for func in module.functions.iter().filter(|_| !forced.is_empty()) {
        if func.referenced_globals().any(|(id, _)| forced.contains(&id)) {
            tables.insert(func.id, if is_open(func) { table::HEAVY } else { table::FORCED });
        }
    }
    tables
}

fn run_on_module((name, _): ModulePass, driver: &dyn Driver, mut work: impl FnMut()) {
    if driver.enables(name) {
        driver.time(name, &mut work);
    }
}

/// Gives the attributes that were inferred.
fn run_table(passes: &[Pass], subject: Subject, driver: &dyn Driver) -> FnAttrs {
    let function = &subject.module.globals[subject.func.id];
    Activity::Optimizing.on(function, || run_passes(passes, subject, driver))
}

fn run_passes(passes: &[Pass], mut subject: Subject, driver: &dyn Driver) -> FnAttrs {
    for (row, pass) in passes.iter().enumerate() {
        if !subject.signs.contains(pass.needs) || pass.summary.is_some() && !driver.enables(pass.name) {
            continue;
        }
        driver.time(pass.name, &mut || (pass.run)(&mut subject));
        if cfg!(debug_assertions)
            && let Err(error) = verify::function(subject.module, subject.func)
        {
            let name = subject.module.globals[subject.func.id].name.escape_ascii();
            panic!("`{}` broke the IR of @{name}: {}", pass.name, error.message);
        }
        driver.observe(row, pass.name, subject.func);
    }
    subject.inferred
}

/// Keeps a copy of each function after each pass.
#[derive(Default)]
struct Recorder(Mutex<Vec<((usize, &'static str), Function)>>);

impl Driver for Recorder {
    fn enables(&self, _: &str) -> bool {
        true
    }

    fn observe(&self, row: usize, pass: &'static str, func: &Function) {
        self.0.lock().expect("no holder panics").push(((row, pass), func.clone()));
    }
}

impl Recorder {
    fn replay(&self, stage: &mut Module, check: &mut impl FnMut(&'static str, &Module)) {
        let mut copies = take(&mut *self.0.lock().expect("no holder panics"));
        copies.sort_by_key(|&(row, _)| row);
        for copies in copies.chunk_by_mut(|a, b| a.0 == b.0) {
            for (_, copy) in &mut *copies {
                let body = stage.functions.iter_mut().find(|func| func.id == copy.id);
                std::mem::swap(body.expect("no pass adds a function"), copy);
            }
            check(copies[0].0.1, stage);
        }
    }
}
