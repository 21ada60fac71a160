//! The passes that take a function from verified IR to legal IR.

use ir::canon::{self, Effort};
use ir::{Function, Module, Result};

use crate::{Context, OptLevel, Options, combine, legalize, prepare, stack_protector, thread_local};

struct Pass {
    name: &'static str,
    /// What an optional pass does. A required one has none.
    summary: Option<&'static str>,
    run: fn(&mut Function, &Context) -> Result<()>,
}

const PIPELINE: &[Pass] = &[
    Pass {
        name: "infer-spaces",
        summary: Some("access memory through the address space that a pointer is in"),
        run: prepare::infer_spaces::run,
    },
    Pass { name: "combine", summary: Some("run the rules that ask the cost table"), run: combine::run },
    Pass {
        name: "duplicate-returns",
        summary: Some("give a tail call its own return"),
        run: prepare::duplicate_returns::run,
    },
    Pass {
        name: "split-branches",
        summary: Some("turn a branch on `a && b` or `a || b` into two"),
        run: prepare::split_branches::run,
    },
    Pass {
        name: "divide-by-constant",
        summary: Some("divide by multiplying and shifting"),
        run: prepare::divide_by_constant::run,
    },
    Pass { name: "stack-protector", summary: None, run: stack_protector::run },
    Pass { name: "legalize", summary: None, run: legalize::run },
    // Splitting wide values gives the rules more to work on.
    Pass { name: "combine-late", summary: Some("run those rules that take legal code"), run: combine::run_late },
    Pass { name: "thread-locals", summary: None, run: thread_local::make_lookups },
];

pub fn run(func: &mut Function, cx: &Context) -> Result<()> {
    for pass in PIPELINE.iter().filter(|pass| pass.summary.is_none() || cx.options.enables(pass.name)) {
        cx.options.timings.time(pass.name, || (pass.run)(func, cx))?;
        if cfg!(debug_assertions)
            && let Err(error) = ir::verify::function(cx.module, func)
        {
            panic!("`{}` broke the IR: {}", pass.name, error.message);
        }
        cx.options.show(pass.name, func);
    }
    if cfg!(debug_assertions)
        && let Err(error) = legalize::check(func, cx)
    {
        panic!("the function is not legal: {}", error.message);
    }
    Ok(())
}

/// Runs the heavy passes that know no target, and says whether there was work for them.
pub fn optimize(module: &mut Module, options: &Options) -> bool {
    let effort = match options.level {
        OptLevel::O0 => Effort::Nowhere,
        OptLevel::O1 | OptLevel::O2 => Effort::WhereNeeded,
        OptLevel::O3 => Effort::Everywhere,
    };
    canon::optimize(module, effort, options)
}

/// Runs the light passes that know no target. They come before [`run`], and never after it.
pub fn canonicalize(func: &mut Function, module: &Module, options: &Options) {
    if options.optimizes() {
        canon::run(module, func, options);
    }
}

impl canon::Driver for Options {
    fn enables(&self, pass: &str) -> bool {
        self.enables(pass)
    }

    fn time(&self, pass: &'static str, work: &mut dyn FnMut()) {
        self.timings.time(pass, work);
    }

    fn observe(&self, _row: usize, pass: &'static str, func: &Function) {
        self.show(pass, func);
    }
}

/// The name and summary of all that `--disable` can turn off.
pub fn optional_passes() -> impl Iterator<Item = (&'static str, &'static str)> {
    optional_passes_on_ir().chain(crate::machine::OPTIONAL_PASSES.iter().copied())
}

/// Those that come before selection.
pub fn optional_passes_on_ir() -> impl Iterator<Item = (&'static str, &'static str)> {
    let on_ir = PIPELINE.iter().filter_map(|pass| Some((pass.name, pass.summary?)));
    canon::optional_passes().chain(on_ir).chain(combine::summaries())
}
