//! Runs the table of passes over a module.
//!
//! Functions go through the heavy passes in waves, callees first. Those of one wave run in parallel and read only the
//! waves before, so the result is the same for any number of threads.

use std::mem::take;
use std::sync::Mutex;

use rayon::iter::{ParallelBridge, ParallelIterator};
use rustc_hash::FxHashSet;

use super::subject::Finished;
use super::table::{self, ModulePass, Pass};
use super::{Subject, call_graph, promote};
use crate::{FnAttrs, Function, GlobalId, Module, drop_unused_definitions, verify};

/// Which functions go through the heavy passes. None that is `optnone` does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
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
    fn observe(&self, _row: usize, _func: &Function) {}
}

/// Runs the heavy passes, and says whether there was any work for them. Each global keeps its number; one that has
/// become needless is left as a declaration.
pub fn optimize(module: &mut Module, effort: Effort, driver: &dyn Driver) -> bool {
    let chosen = choose(module, effort);
    if chosen.is_empty() {
        return false;
    }
    run_on_module(table::REMOVE_UNUSED, driver, || drop_unused_definitions(module));

    let order: Vec<GlobalId> = module.functions.iter().map(|func| func.id).collect();
    let (pending, others): (Vec<_>, _) =
        take(&mut module.functions).into_iter().partition(|func| chosen.contains(&func.id));
    let mut finished = Finished::new();
    let finish = |finished: &mut Finished, func: Function| {
        let id = func.id;
        finished[id] = Some(func);
    };
    others.into_iter().for_each(|func| finish(&mut finished, func));
    for mut wave in call_graph::waves(pending) {
        wave.iter_mut()
            .par_bridge()
            .for_each(|func| run_table(table::HEAVY, Subject::new(func, module, &finished), driver));
        wave.into_iter().for_each(|func| finish(&mut finished, func));
    }
    module.functions = order.into_iter().filter_map(|id| finished[id].take()).collect();

    run_on_module(table::REMOVE_UNUSED, driver, || drop_unused_definitions(module));
    true
}

/// Runs the light passes.
pub fn run(module: &Module, func: &mut Function, driver: &dyn Driver) {
    run_table(table::LIGHT, Subject::new(func, module, &Finished::new()), driver);
}

/// Runs all passes, and shows `check` the module after each one that ran, with the pass's name. Each stage must behave
/// as the one before, so a test that interprets them finds the pass that is to blame for a wrong result.
pub fn stages(module: &mut Module, effort: Effort, mut check: impl FnMut(&'static str, &Module)) {
    let (recorder, mut stage) = (Recorder::default(), module.clone());
    optimize(module, effort, &recorder);
    recorder.replay(table::HEAVY, &mut stage, &mut check);
    check(table::REMOVE_UNUSED.0, module);

    module.functions.iter().for_each(|func| run(module, &mut func.clone(), &recorder));
    recorder.replay(table::LIGHT, module, &mut check);
}

/// LLVM leaves no stack object that is only loaded and stored, and a front end leaves many. Where most code has them,
/// the few functions without are as raw.
fn choose(module: &Module, effort: Effort) -> FxHashSet<GlobalId> {
    let candidates =
        module.functions.iter().filter(|func| !module.declaration(func.id).attrs.contains(FnAttrs::OPTNONE));
    let (raw, ripe): (Vec<_>, Vec<_>) = candidates.partition(|func| promote::has_work(func));
    let size = |functions: &[&Function]| functions.iter().map(|func| func.inst_bound()).sum::<usize>();
    let takes_all = effort == Effort::Everywhere || size(&raw) > size(&ripe);
    raw.iter().chain(ripe.iter().filter(|_| takes_all)).map(|func| func.id).collect()
}

fn run_on_module((name, _): ModulePass, driver: &dyn Driver, mut work: impl FnMut()) {
    if driver.enables(name) {
        driver.time(name, &mut work);
    }
}

fn run_table(passes: &[Pass], mut subject: Subject, driver: &dyn Driver) {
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
        driver.observe(row, subject.func);
    }
}

/// Keeps a copy of each function after each pass.
#[derive(Default)]
struct Recorder(Mutex<Vec<(usize, Function)>>);

impl Driver for Recorder {
    fn enables(&self, _: &str) -> bool {
        true
    }

    fn observe(&self, row: usize, func: &Function) {
        self.0.lock().expect("no holder panics").push((row, func.clone()));
    }
}

impl Recorder {
    fn replay(&self, passes: &[Pass], stage: &mut Module, check: &mut impl FnMut(&'static str, &Module)) {
        let mut copies = take(&mut *self.0.lock().expect("no holder panics"));
        copies.sort_by_key(|&(row, _)| row);
        for copies in copies.chunk_by_mut(|a, b| a.0 == b.0) {
            for (_, copy) in &mut *copies {
                let body = stage.functions.iter_mut().find(|func| func.id == copy.id);
                std::mem::swap(body.expect("no pass adds a function"), copy);
            }
            check(passes[copies[0].0].name, stage);
        }
    }
}
