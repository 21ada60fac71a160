//! Compiles the functions of a module in parallel, and hands them to a sink.
//!
//! Neither the output nor the error that is reported depends on the number of threads.

mod stages;

use std::mem::take;
use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use ir::text::Traced;
use ir::{Activity, Diagnostic, Function, Global, GlobalId, GlobalKind, Module, Result, TargetAttrs};
use isel::code::{MachineCode, SymbolNames};
use isel::cost::CostTable;
use isel::legality::Legality;
use isel::machine::Lines;
use isel::{Context, Native, machine, pipeline};
use rayon::iter::{IntoParallelRefMutIterator, ParallelBridge, ParallelIterator};

use crate::aarch64::{self, AArch64};
use crate::cycles::{Prediction, Profile};
use crate::output::architecture::{self, Architecture};
use crate::output::image::Image;
use crate::output::plan::Plan;
use crate::output::spelling::Spellings;
use crate::output::{assembly, dwarf, elf, exceptions};
use crate::ptx::{self, Gpu, GpuRequest, Ptx};
use crate::x86_64::{self, X86_64};
use crate::{Processor, RelocationModel};
pub use stages::Stages;

/// Each method takes the bodies out of the module, and frees each one as soon as it is compiled.
#[derive(Debug, Default)]
pub struct Compiler {
    pub processor: Processor,
    pub relocation: RelocationModel,
    pub options: isel::Options,
    /// In place of the target's built-in table.
    pub costs: Option<CostTable>,
}

impl Compiler {
    pub fn object(&self, module: &mut Module) -> Result<Vec<u8>> {
        let code = self.machine_code(module)?;
        self.options.timings.time("write", || {
            let plan = Plan::new(module, self.architecture())?;
            let mut image = Image::new(&plan, &code, self.architecture())?;
            dwarf::add_to_image(&mut image, module, &code)?;
            elf::write(&plan, image, self.architecture())
        })
    }

    pub fn assembly(&self, module: &mut Module) -> Result<String> {
        if let Processor::Ptx(request) = &self.processor {
            let (gpu, bodies) =
                self.on_gpu(module, request, |target, func, cx| ptx::function_text(target, &func, cx))?;
            return self.options.timings.time("write", || ptx::module_text(module, gpu, &bodies));
        }
        // `Spellings` would number such a local behind the back of the user's assembly.
        if !module.locals_in_assembly().is_empty() {
            ir::rename_clashing_locals(module)?;
        }
        let functions = self.take_bodies(module);
        let plan = Plan::new(module, self.architecture())?;
        let names = Spellings::new(&plan);
        let mut bodies =
            self.on_cpu(module, functions, |target, func, cx| Ok((func.id, target.text(&func, cx, &names)?)))?;
        let texts = bodies.iter_mut().map(|(id, (text, _))| (*id, take(text))).collect();
        let lines: Vec<_> = bodies.iter().filter_map(|(id, (_, lines))| Some((*id, lines.as_ref()?))).collect();
        self.options.timings.time("write", || {
            let mut text = assembly::write(&plan, &names, &texts, self.architecture())?;
            dwarf::add_to_assembly(&mut text, module, &lines).map(|()| text)
        })
    }

    /// Runs only the passes that know no target, and leaves the bodies in the module.
    pub fn canonicalize(&self, module: &mut Module) {
        if pipeline::optimize(module, &self.options) {
            ir::prune(module, Global::is_defined);
        }
        let mut functions = take(&mut module.functions);
        functions.par_iter_mut().for_each(|func| pipeline::canonicalize(func, module, &self.options));
        module.functions = functions;
    }

    /// Runs the passes over the IR, and puts the bodies back.
    pub fn combine(&self, module: &mut Module) -> Result<()> {
        module.functions = match &self.processor {
            Processor::Ptx(request) => self.on_gpu(module, request, |_, func, _| Ok(func))?.1,
            Processor::X86_64(_) | Processor::AArch64(_) => {
                pipeline::optimize(module, &self.options);
                let functions = take(&mut module.functions);
                self.on_cpu(module, functions, |_, func, _| Ok(func))?
            }
        };
        // As text, a call of the runtime is known only by its name.
        ir::rename_clashing_locals(module)
    }

    pub fn machine_ir(&self, module: &mut Module) -> Result<String> {
        let dumps = match &self.processor {
            Processor::Ptx(request) => {
                self.on_gpu(module, request, |target, func, cx| machine::dump(target, &func, cx))?.1
            }
            Processor::X86_64(_) | Processor::AArch64(_) => {
                let functions = self.take_bodies(module);
                self.on_cpu(module, functions, |target, func, cx| target.dump(&func, cx))?
            }
        };
        Ok(dumps.join("\n"))
    }

    pub(crate) fn machine_code(&self, module: &mut Module) -> Result<SecondaryMap<GlobalId, MachineCode>> {
        let functions = self.take_bodies(module);
        module.assembly.iter().try_for_each(|&(_, loc)| refuse_assembly(loc))?;
        let code = self.on_cpu(module, functions, |target, func, cx| {
            let has_template =
                |&inst: &_| matches!(func.op(inst), ir::Op::InlineAsm(asm) if !func.asms[asm].is_empty());
            if !func.asms.is_empty() {
                func.all_insts().filter(has_template).try_for_each(|inst| refuse_assembly(func.loc(inst)))?;
            }
            Ok((func.id, target.code(&func, cx)?))
        })?;
        Ok(code.into_iter().collect())
    }

    /// Prices a call of the function that `profile` has watched. The module has been through [`Self::combine`].
    pub fn predict(&self, module: &mut Module, profile: &Profile) -> Result<Prediction> {
        let mut functions = take(&mut module.functions);
        functions.retain(|func| func.id == profile.function());
        let target = self.cpu_targets(module, &functions)?.remove(0)?;
        let cx = Context { module, target: target.as_legality(), costs: self.costs(), options: &self.options };
        Ok(profile.predict(&mut functions[0], &cx))
    }

    /// For the same processor, with the default options.
    pub fn plain(&self) -> Self {
        Self { processor: self.processor.clone(), ..Self::default() }
    }

    pub fn costs(&self) -> &CostTable {
        self.costs.as_ref().unwrap_or_else(|| match &self.processor {
            Processor::X86_64(_) => &x86_64::COSTS,
            Processor::AArch64(_) => &aarch64::COSTS,
            Processor::Ptx(request) => ptx::built_in_costs(request.gpu()),
        })
    }

    pub(crate) fn architecture(&self) -> &'static Architecture {
        if let Processor::AArch64(_) = self.processor { &architecture::AARCH64 } else { &architecture::X86_64 }
    }

    /// Optimizes the module, and takes the bodies that go into the output. The others were there only to be inlined.
    fn take_bodies(&self, module: &mut Module) -> Vec<Function> {
        pipeline::optimize(module, &self.options);
        let mut functions = take(&mut module.functions);
        functions.retain(|func| module.globals[func.id].is_defined());
        crate::output::properties::add_note(module, self.architecture());
        functions
    }

    fn on_cpu<R: Send>(
        &self,
        module: &Module,
        functions: Vec<Function>,
        finish: impl Fn(&dyn Cpu, Function, &Context) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let targets = self.cpu_targets(module, &functions)?;
        let jobs = functions.into_iter().zip(targets);
        self.each_function(
            module,
            jobs,
            || self.costs(),
            |func| refuse_gpu_code(module, func),
            |target, func, cx| finish(target, func, cx),
        )
    }

    fn on_gpu<R: Send>(
        &self,
        module: &mut Module,
        request: &GpuRequest,
        finish: impl Fn(&Ptx, Function, &Context) -> Result<R> + Sync,
    ) -> Result<(Gpu, Vec<R>)> {
        let gpu = request.for_module(module)?;
        self.options.timings.time("specialize", || ptx::specialize(module, gpu))?;
        let jobs = self.take_bodies(module).into_iter().map(|func| (func, Ok(Arc::new(Ptx { gpu }))));
        let costs = || self.costs.as_ref().unwrap_or_else(|| ptx::built_in_costs(gpu));
        Ok((gpu, self.each_function(module, jobs, costs, |func| ptx::prepare(module, func), finish)?))
    }

    /// Runs `prepare`, the IR passes and `finish` on each function. The results, or the first error, are in the given
    /// order.
    fn each_function<'c, T: AsLegality + ?Sized, R: Send>(
        &self,
        module: &Module,
        jobs: impl Iterator<Item = (Function, Result<Arc<T>>)>,
        costs: impl FnOnce() -> &'c CostTable,
        prepare: impl Fn(&mut Function) -> Result<()> + Sync,
        finish: impl Fn(&T, Function, &Context) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let mut jobs: Vec<_> = jobs.enumerate().collect();
        jobs.sort_by_cached_key(|(_, (func, _))| func.inst_bound());
        // A large function that started last would leave the other threads idle. On one thread it is best last, when
        // the memory of all others is free.
        if rayon::current_num_threads() > 1 {
            jobs.reverse();
        }

        let unpriced = CostTable::UNIFORM;
        let costs = if self.options.optimizes() { costs() } else { &unpriced };
        let compile = |mut func: Function, target: Result<Arc<T>>| {
            let target = target?;
            let cx = Context { module, target: target.as_legality(), costs, options: &self.options };
            prepare(&mut func)?;
            pipeline::canonicalize(&mut func, module, &self.options);
            pipeline::run(&mut func, &cx)?;
            finish(&target, func, &cx)
        };
        let run = |(index, (func, target)): (_, (Function, _))| {
            let origins = func.notes.origins.clone().unwrap_or_default();
            let outcome = Activity::Compiling.on(&module.globals[func.id], || compile(func, target));
            (index, outcome.map_err(|error| Diagnostic { loc: origins.text(error.loc), ..error }))
        };
        let mut results: Vec<_> = jobs.into_iter().par_bridge().map(run).collect();
        results.sort_unstable_by_key(|&(index, _)| index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    /// Functions that follow each other nearly always have the same attributes, which are then read once.
    fn cpu_targets(&self, module: &Module, functions: &[Function]) -> Result<Vec<Result<Arc<dyn Cpu>>>> {
        if let Processor::Ptx(_) = self.processor {
            let message = "PTX is only text, for ptxas or the CUDA driver; write it with -S or -o FILE.ptx";
            return Err(Diagnostic::new(ir::Loc::UNKNOWN, message));
        }
        let mut last: Option<(&TargetAttrs, _)> = None;
        let target_of = |func: &Function| {
            let global = &module.globals[func.id];
            let GlobalKind::Function(declaration) = &global.kind else { unreachable!("only a function has a body") };
            last.take_if(|(attrs, _)| **attrs != declaration.target);
            let attrs = &declaration.target;
            let (_, target) = last.get_or_insert_with(|| (attrs, self.cpu_for(attrs)));
            target.clone().map_err(|message| Diagnostic::new(global.loc, message))
        };
        Ok(functions.iter().map(target_of).collect())
    }

    fn cpu_for(&self, attrs: &TargetAttrs) -> Result<Arc<dyn Cpu>, String> {
        Ok(match &self.processor {
            Processor::X86_64(request) => Arc::new(X86_64::new(request.for_function(attrs)?, self.relocation)),
            Processor::AArch64(request) => Arc::new(AArch64::new(request.for_function(attrs)?, self.relocation)),
            Processor::Ptx(_) => unreachable!("a GPU is no CPU"),
        })
    }
}

/// Lets one function take both a known target and a `dyn Cpu`.
trait AsLegality: Send + Sync {
    fn as_legality(&self) -> &dyn Legality;
}

impl<T: Legality + Send + Sync> AsLegality for T {
    fn as_legality(&self) -> &dyn Legality {
        self
    }
}

/// A native target, whichever its instructions are.
trait Cpu: AsLegality {
    fn code(&self, func: &Function, cx: &Context) -> Result<MachineCode>;
    fn text(&self, func: &Function, cx: &Context, names: &dyn SymbolNames) -> Result<(String, Option<Lines>)>;
    fn traced_text(&self, func: &Function, cx: &Context, names: &dyn SymbolNames) -> Result<Traced>;
    fn dump(&self, func: &Function, cx: &Context) -> Result<String>;
}

impl<T: Native + Send + Sync> Cpu for T {
    fn code(&self, func: &Function, cx: &Context) -> Result<MachineCode> {
        let listing = machine::compile(self, func, cx)?;
        Ok(cx.options.timings.time("encode", || listing.encode()))
    }

    fn text(&self, func: &Function, cx: &Context, names: &dyn SymbolNames) -> Result<(String, Option<Lines>)> {
        let (listing, mut text) = (machine::compile(self, func, cx)?, String::new());
        if let Some(handlers) = &listing.handlers {
            exceptions::write_text(func.id, handlers, |label| listing.label_name(label).to_string(), names, &mut text);
        }
        cx.options.timings.time("print", || listing.write_assembly(names, &mut text));
        Ok((text, listing.lines))
    }

    fn traced_text(&self, func: &Function, cx: &Context, names: &dyn SymbolNames) -> Result<Traced> {
        Ok(machine::compile(self, func, cx)?.traced_assembly(names))
    }

    fn dump(&self, func: &Function, cx: &Context) -> Result<String> {
        machine::dump(self, func, cx)
    }
}

fn refuse_assembly(loc: ir::Loc) -> Result<()> {
    let message = "assembly that is not empty needs the system's assembler, so it cannot be compiled in memory; \
                   build an executable, an object or a '.s' file instead";
    Err(Diagnostic::new(loc, message))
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
        if module.globals[id].cpu_intrinsic().is_some() && !matches!(func.op(user), ir::Op::Call(_)) {
            return refuse(func.loc(user), "address of the intrinsic", &module.globals[id]);
        }
        if module.globals[id].target_intrinsic().is_some() {
            return refuse(func.loc(user), "intrinsic", &module.globals[id]);
        }
    }
    Ok(())
}
