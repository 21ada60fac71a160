//! Takes a case through the compiler, in this process.

use std::hint::black_box;

use ir::{Diagnostic, GlobalKind, Module, Sources, TargetAttrs};
use isel::combine::Decisions;
use isel::cost::CostTable;
use isel::{OptLevel, Pairing};
use targets::{Arch, Compiler, Processor, RelocationModel};

#[derive(Clone, Default)]
pub struct Case {
    pub module: Vec<u8>,
    /// Empty for the built-in tables.
    pub costs: Vec<u8>,
    /// Its bits choose the CPUs and the other options.
    pub variant: u8,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    /// What is about to be done, as minicc's flags.
    Starts(String),
    Passed(String),
}

/// Every module goes to every back end, whatever its triple. An error ends a stage, and only a crash fails the case.
pub fn run_stages(case: &Case, tell: &mut dyn FnMut(Progress)) {
    let mut stages = Stages { sources: Sources::new(), tell };
    let costs =
        (!case.costs.is_empty()).then(|| stages.run("cost table", "--costs", |sources| read_costs(case, sources)));
    let Some(module) = stages.run("parser", "parser", |sources| {
        let file = sources.add("case.ll", case.module.clone())?;
        ir::text::parse(sources, file)
    }) else {
        return;
    };
    if stages.run("verifier", "verifier", |_| ir::verify::module(&module)).is_none() || matches!(costs, Some(None)) {
        return;
    }
    let costs = costs.flatten();
    stages.run("optimizer", "--emit=ir", |_| {
        let mut module = module.clone();
        Compiler::default().canonicalize(&mut module);
        Ok((ir::text::print(&module), ir::text::print_graph(&module)))
    });
    for arch in [Arch::X86_64, Arch::AArch64, Arch::Nvptx64] {
        let module = without_foreign_attributes(&module, arch);
        for optimizes in [false, true] {
            let (compiler, flags) = compiler(arch, optimizes, case.variant, costs.clone());
            let name = format!("{arch} -O{}", if optimizes { 2 } else { 0 });
            stages.run(&format!("{name} text"), &format!("{flags} -S"), |_| compiler.assembly(&mut module.clone()));
            if arch != Arch::Nvptx64 {
                stages.run(&format!("{name} object"), &format!("{flags} -c"), |_| compiler.object(&mut module.clone()));
            }
        }
    }
}

struct Stages<'t> {
    sources: Sources,
    tell: &'t mut dyn FnMut(Progress),
}

impl Stages<'_> {
    fn run<R>(&mut self, name: &str, flags: &str, work: impl FnOnce(&mut Sources) -> ir::Result<R>) -> Option<R> {
        (self.tell)(Progress::Starts(flags.to_owned()));
        let outcome = work(&mut self.sources).inspect_err(|error| _ = black_box(self.sources.render(error)));
        outcome.inspect(|_| (self.tell)(Progress::Passed(name.to_owned()))).ok()
    }
}

fn read_costs(case: &Case, sources: &mut Sources) -> ir::Result<CostTable> {
    let file = sources.add("case.toml", case.costs.clone())?;
    let text = str::from_utf8(sources.text(file)).map_err(|_| Diagnostic::new(sources.start(file), "no UTF-8"))?;
    CostTable::parse(text, sources.start(file), Compiler::default().costs())
}

/// Another target's CPU or features would end the compilation before it began.
fn without_foreign_attributes(module: &Module, arch: Arch) -> Module {
    let mut module = module.clone();
    for global in module.globals.values_mut() {
        if let GlobalKind::Function(function) = &mut global.kind
            && let TargetAttrs { cpu, features } = &function.target
            && Processor::new(arch, cpu.as_deref(), features.as_deref().unwrap_or_default()).is_err()
        {
            function.target = TargetAttrs::default();
        }
    }
    module
}

/// With the flags that ask the command line for the same.
fn compiler(arch: Arch, optimizes: bool, variant: u8, costs: Option<CostTable>) -> (Compiler, String) {
    let choice = |field: u8| usize::from(variant >> (2 * field) & 3);
    let cpu = match arch {
        Arch::X86_64 => ["x86-64", "x86-64", "x86-64-v2", "x86-64-v3"],
        Arch::AArch64 => ["generic", "generic", "generic", "neoverse-n1"],
        Arch::Nvptx64 => ["sm_80", "sm_90", "sm_90", "sm_120"],
    }[choice(0)];
    let levels = [OptLevel::O2, OptLevel::O2, OptLevel::O2, OptLevel::O3];
    let level = if optimizes { levels[choice(1)] } else { OptLevel::O0 };
    let pairing = [Pairing::Auto, Pairing::Auto, Pairing::All, Pairing::None][choice(2)];
    let relocation = if choice(3) == 0 { RelocationModel::Static } else { RelocationModel::Pic };
    let (decisions, explain) = if choice(3) == 1 { (Decisions::recording(), " --explain") } else { Default::default() };

    let processor = Processor::new(arch, Some(cpu), "").expect("the CPU is known");
    let options = isel::Options { level, pairing, decisions, ..Default::default() };
    let rest = format!("--pairs={pairing:?} -relocation-model={relocation:?}{explain}").to_lowercase();
    (Compiler { processor, relocation, options, costs }, format!("-march={arch} -mcpu={cpu} -{level:?} {rest}"))
}
