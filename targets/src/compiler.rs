//! Compiles the functions of a module in parallel, and hands them to a sink.
//!
//! Neither the output nor the error that is reported depends on the number of threads.

use std::cmp::Reverse;
use std::mem::take;

use cranelift_entity::SecondaryMap;
use ir::{Diagnostic, Function, Global, GlobalId, GlobalKind, Module, Result, TargetAttrs};
use isel::code::MachineCode;
use isel::cost::CostTable;
use isel::{Context, machine, pipeline};
use rayon::iter::{IntoParallelRefMutIterator, ParallelBridge, ParallelIterator};

use crate::RelocationModel;
use crate::cycles::{Prediction, Profile};
use crate::output::architecture::{self, Architecture};
use crate::output::image::Image;
use crate::output::plan::Plan;
use crate::output::spelling::Spellings;
use crate::output::{assembly, elf};
use crate::x86_64::{self, FeatureRequest, Features, X86_64};

/// Each method takes the bodies out of the module, and frees each one as soon as it is compiled.
#[derive(Debug, Default)]
pub struct Compiler {
    pub features: FeatureRequest,
    pub relocation: RelocationModel,
    pub options: isel::Options,
    /// In place of the target's built-in table.
    pub costs: Option<CostTable>,
}

impl Compiler {
    pub fn object(&self, module: &mut Module) -> Result<Vec<u8>> {
        let code = self.machine_code(module)?;
        self.options.timings.time("write", || {
            let plan = Plan::new(module)?;
            elf::write(&plan, Image::new(&plan, &code, self.architecture())?, self.architecture())
        })
    }

    pub fn assembly(&self, module: &mut Module) -> Result<String> {
        let functions = take_bodies(module);
        let plan = Plan::new(module)?;
        let names = Spellings::new(&plan);
        let bodies = self.each_function(module, functions, |target, func, cx| {
            let listing = machine::compile(target, &func, cx)?;
            let mut text = String::new();
            cx.options.timings.time("print", || listing.write_assembly(&names, &mut text));
            Ok((func.id, text))
        })?;
        let bodies = bodies.into_iter().collect();
        self.options.timings.time("write", || assembly::write(&plan, &names, &bodies, self.architecture()))
    }

    /// Runs only the passes that know no target, and leaves the bodies in the module.
    pub fn canonicalize(&self, module: &mut Module) {
        let mut functions = take(&mut module.functions);
        functions.par_iter_mut().for_each(|func| pipeline::canonicalize(func, module, &self.options));
        module.functions = functions;
    }

    /// Runs the passes over the IR, and puts the bodies back.
    pub fn combine(&self, module: &mut Module) -> Result<()> {
        let functions = take(&mut module.functions);
        module.functions = self.each_function(module, functions, |_, func, _| Ok(func))?;
        Ok(())
    }

    pub fn machine_ir(&self, module: &mut Module) -> Result<String> {
        let functions = take_bodies(module);
        Ok(self.each_function(module, functions, |target, func, cx| machine::dump(target, &func, cx))?.join("\n"))
    }

    pub(crate) fn machine_code(&self, module: &mut Module) -> Result<SecondaryMap<GlobalId, MachineCode>> {
        let functions = take_bodies(module);
        let code = self.each_function(module, functions, |target, func, cx| {
            let listing = machine::compile(target, &func, cx)?;
            Ok((func.id, cx.options.timings.time("encode", || listing.encode())))
        })?;
        Ok(code.into_iter().collect())
    }

    /// Prices a call of the function that `profile` has watched. The module has been through [`Self::combine`].
    pub fn predict(&self, module: &mut Module, profile: &Profile) -> Result<Prediction> {
        let mut functions = take(&mut module.functions);
        functions.retain(|func| func.id == profile.function());
        let target = X86_64::new(self.features_of(module, &functions).remove(0)?, self.relocation);
        let cx = Context { module, target: &target, costs: self.costs(), options: &self.options };
        Ok(profile.predict(&mut functions[0], &cx))
    }

    /// For the same processor, with the default options.
    pub fn plain(&self) -> Self {
        Self { features: self.features.clone(), ..Self::default() }
    }

    pub fn costs(&self) -> &CostTable {
        self.costs.as_ref().unwrap_or_else(|| x86_64::built_in_costs())
    }

    pub(crate) fn architecture(&self) -> &'static Architecture {
        &architecture::X86_64
    }

    /// Runs the IR passes and then `finish` on each function. The results, or the first error, are in the given order.
    fn each_function<R: Send>(
        &self,
        module: &Module,
        functions: Vec<Function>,
        finish: impl Fn(&X86_64, Function, &Context) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let features = self.features_of(module, &functions);
        let mut jobs: Vec<_> = functions.into_iter().zip(features).enumerate().collect();
        // A large function that started last would leave the other threads idle.
        jobs.sort_by_cached_key(|(_, (func, _))| Reverse(func.inst_bound()));

        let unpriced = CostTable::UNIFORM;
        let costs = if self.options.optimizes() { self.costs() } else { &unpriced };
        let compile = |mut func: Function, features: Result<Features>| {
            let target = X86_64::new(features?, self.relocation);
            let cx = Context { module, target: &target, costs, options: &self.options };
            refuse_gpu_code(module, &func)?;
            pipeline::canonicalize(&mut func, module, &self.options);
            pipeline::run(&mut func, &cx)?;
            finish(&target, func, &cx)
        };
        let mut results: Vec<_> =
            jobs.into_iter().par_bridge().map(|(index, (func, features))| (index, compile(func, features))).collect();
        results.sort_unstable_by_key(|&(index, _)| index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// Functions that follow each other nearly always have the same attributes, which are then read once.
    fn features_of(&self, module: &Module, functions: &[Function]) -> Vec<Result<Features>> {
        let mut last: Option<(&TargetAttrs, Result<Features, String>)> = None;
        let features_of = |func: &Function| {
            let global = &module.globals[func.id];
            let GlobalKind::Function(declaration) = &global.kind else { unreachable!("only a function has a body") };
            last.take_if(|(attrs, _)| **attrs != declaration.target);
            let attrs = &declaration.target;
            let (_, features) = last.get_or_insert_with(|| (attrs, self.features.for_function(attrs)));
            features.clone().map_err(|message| Diagnostic::new(global.loc, message))
        };
        functions.iter().map(features_of).collect()
    }
}

fn refuse_gpu_code(module: &Module, func: &Function) -> Result<()> {
    let refuse = |loc, what, global: &Global| {
        Err(Diagnostic::unsupported(loc, format_args!("on a CPU, the {what} '@{}'", global.name.escape_ascii())))
    };
    let own = &module.globals[func.id];
    if own.kernel().is_some() {
        return refuse(own.loc, "kernel", own);
    }
    for (id, user) in func.referenced_globals() {
        if module.globals[id].target_intrinsic().is_some() {
            return refuse(func.loc(user), "intrinsic", &module.globals[id]);
        }
    }
    Ok(())
}

/// Those that go into the output. The others were there only to be inlined.
fn take_bodies(module: &mut Module) -> Vec<Function> {
    let mut functions = take(&mut module.functions);
    functions.retain(|func| module.globals[func.id].is_defined());
    functions
}
