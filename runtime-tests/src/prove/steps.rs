//! Compiles a module with the real passes, and keeps each function before and after each one that changes it.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use anyhow::{Result, anyhow};
use ir::{Function, InstId, Loc, Module};
use isel::cost::CostTable;
use isel::{Observer, OptLevel, Options, Pairing};
use rustc_hash::FxHashMap;
use targets::{Arch, Compiler, Processor, ptx};

use super::semantics::Semantics;
use super::{Pair, corpus};

/// The legalizer counts as one rule for each word size.
pub(super) const LEGALIZE: [&str; 2] = ["legalize, 64-bit words", "legalize, 32-bit words"];

/// What these do is outside the model, so a proof would say nothing of it.
pub(super) const NOT_MODELLED: &[&str] = &[
    // They change the module, and no body.
    "remove-unused",
    "constant-globals",
    // They change only attributes, or numbers.
    "mark-tail-calls",
    "infer-attributes",
    "inherit-attributes",
    "compact",
    // They rest on the size of an object, or on what the C library does.
    "lower-queries",
    "drop-size-checks",
    "stack-protector",
    "thread-locals",
    // Each of their rules is a step of its own.
    "combine",
    "combine-late",
];

/// A target with its settings. The rules decide by cost, so some have tables that make a rule gain wherever it is valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Machine {
    #[strum(to_string = "x86_64")]
    X86_64,
    #[strum(to_string = "x86_64 -O3")]
    Thorough,
    Aarch64,
    /// With every 64-bit operation in a pair of 32-bit words.
    Nvptx64,
    /// Wider operations and missed branches are dear.
    DearWidth,
    /// Extensions and flags are dear, and branches are not.
    DearCasts,
}

impl Machine {
    fn arch(self) -> Arch {
        match self {
            Self::Aarch64 => Arch::AArch64,
            Self::Nvptx64 => Arch::Nvptx64,
            _ => Arch::X86_64,
        }
    }

    /// Lines of TOML that amend the built-in table.
    fn costs(self) -> String {
        let dear = |opcodes: &str, cycles: fn(u32) -> u32| -> String {
            let entry =
                |opcode, bits| format!("{opcode}.i{bits} = {{ latency = {0}, throughput = {0} }}\n", cycles(bits));
            opcodes.split(' ').flat_map(|opcode| [8, 16, 32, 64].map(|bits| entry(opcode, bits))).collect()
        };
        match self {
            Self::DearWidth => {
                dear("add sub mul udiv urem and or xor shl lshr ashr icmp select", |bits| bits / 2)
                    + "mispredict = 5000"
            }
            Self::DearCasts => {
                let flags = ["uadd", "sadd", "usub", "ssub", "umul", "smul"].map(|op| format!("{op}.with.overflow"));
                dear("zext sext", |_| 9) + &dear(&flags.join(" "), |_| 90) + "mispredict = 1"
            }
            _ => String::new(),
        }
    }

    fn compiler(self, options: Options) -> Result<Compiler> {
        let level = if self == Self::Thorough { OptLevel::O3 } else { OptLevel::O2 };
        let options = Options { level, pairing: Pairing::All, ..options };
        let processor = Processor::new(self.arch(), None, "").map_err(|error| anyhow!(error))?;
        let mut compiler = Compiler { processor, options, ..Compiler::default() };
        let text = format!("version = 1\nbase = \"built-in\"\n{}", self.costs());
        compiler.costs =
            Some(CostTable::parse(&text, Loc(0), compiler.costs()).map_err(|error| anyhow!(error.message))?);
        Ok(compiler)
    }
}

/// A module to prove the passes on.
#[derive(Clone)]
pub struct Case {
    pub name: String,
    pub text: String,
    /// Of these, a module that names its target gets those that fit.
    pub machines: Vec<Machine>,
    /// The only rule to prove, if not all.
    pub only: Option<&'static str>,
}

/// What one pass or rule did to one function.
pub struct Step {
    pub rule: &'static str,
    pub machine: Machine,
    /// With its bodies as the inliner sees them.
    pub module: Arc<Module>,
    pub old: Function,
    pub new: Function,
}

#[derive(Default)]
struct Recorder(Mutex<Vec<(&'static str, Function)>>);

impl Observer for Recorder {
    fn observe(&self, pass: &'static str, func: &Function) {
        self.0.lock().expect("no holder panics").push((pass, func.clone()));
    }
}

impl std::fmt::Debug for Recorder {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("Recorder")
    }
}

impl Case {
    /// A step that several machines take comes once.
    pub fn steps(&self) -> Result<Vec<Step>> {
        let module = corpus::parse(&self.name, &self.text)?;
        let arch = module.triple.as_ref().and_then(|(triple, _)| Arch::of_triple(triple));
        let bodies =
            |step: &Step| step.to_string().lines().filter(|line| !line.starts_with("define")).collect::<String>();
        let (mut steps, mut seen) = (Vec::new(), BTreeSet::new());
        for &machine in self.machines.iter().filter(|machine| arch.is_none_or(|arch| arch == machine.arch())) {
            let is_wanted = |step: &Step| self.only.is_none_or(|only| step.rule.split(',').next() == Some(only));
            let wanted = record(&module, machine)?.into_iter().filter(is_wanted);
            steps.extend(wanted.filter(|step| seen.insert((step.rule, step.old.id, bodies(step)))));
        }
        Ok(steps)
    }
}

fn record(original: &Module, machine: Machine) -> Result<Vec<Step>> {
    let mut original = original.clone();
    // This numbers the globals anew, so the old functions must have been through it too.
    if machine == Machine::Nvptx64 && ptx::specialize(&mut original, ptx::GpuRequest::default().gpu()).is_err() {
        return Ok(Vec::new());
    }
    let (recorder, mut module) = (Arc::new(Recorder::default()), original.clone());
    // The old functions need the variables that the new ones have done without.
    let options = Options { observer: Some(recorder.clone()), disabled: vec!["remove-unused"], ..Options::default() };
    // If the target refuses a function, the steps up to there are still worth a proof.
    _ = machine.compiler(options)?.combine(&mut module);
    let mut copies = std::mem::take(&mut *recorder.0.lock().expect("no holder panics"));
    copies.sort_by_key(|(_, func)| func.id);
    let finished = |func: &Function| {
        let optimized = copies.iter().find(|(pass, copy)| copy.id == func.id && *pass == "compact");
        optimized.map_or(func, |(_, copy)| copy).clone()
    };
    module.functions = original.functions.iter().map(finished).collect();
    let module = Arc::new(module);

    let mut latest: FxHashMap<_, _> = original.functions.iter().map(|func| (func.id, func.clone())).collect();
    let step = |(pass, new): (&'static str, Function)| {
        let old = latest.insert(new.id, new.clone())?;
        let rule = if pass == "legalize" { LEGALIZE[usize::from(machine.arch() == Arch::Nvptx64)] } else { pass };
        let step = Step { rule, machine, module: module.clone(), old, new };
        // On a GPU, this first pass also shows what the target has done to the module beforehand.
        let is_alone = pass != "remove-unreachable" || machine != Machine::Nvptx64;
        (is_alone && !NOT_MODELLED.contains(&pass) && step.changes().next().is_some()).then_some(step)
    };
    Ok(copies.into_iter().filter_map(step).collect())
}

impl Step {
    pub fn pair(&self, rounds: u32) -> Pair<'_> {
        let is_in_optimizer = ir::canon::optional_passes().any(|(name, _)| name == self.rule);
        let semantics = Semantics {
            rounds,
            follows_calls: matches!(self.rule, "inline" | "inline-always" | "tail-recursion"),
            undef_spreads: is_in_optimizer || self.rule == "inline-always",
            copies_no_poison: matches!(self.rule, "simplify" | "sroa") || LEGALIZE.contains(&self.rule),
            packs_lanes: LEGALIZE.contains(&self.rule),
        };
        Pair { module: &self.module, old: &self.old, new: &self.new, semantics }
    }

    /// The instructions that only one of the two functions has in that form and place.
    fn changes(&self) -> impl Iterator<Item = (&Function, InstId)> {
        let form = |func: &Function, inst: InstId| {
            let is_there = inst.as_u32() < func.inst_bound() as u32 && !func.is_removed(inst);
            let operands = || (func.args(inst).to_vec(), func.targets(inst).to_vec());
            is_there.then(|| (func.op(inst), func.flags(inst), operands(), func.block_of(inst)))
        };
        let has_moved = |inst| self.old.next_inst(inst) != self.new.next_inst(inst);
        let all = [&self.old, &self.new].into_iter().flat_map(|func| func.all_insts().map(move |inst| (func, inst)));
        all.filter(move |&(_, inst)| form(&self.old, inst) != form(&self.new, inst) || has_moved(inst))
    }

    /// Those of the integers that the changed instructions take and give.
    pub fn widths(&self) -> BTreeSet<u32> {
        let values = |(func, inst): (&Function, InstId)| {
            func.args(inst).iter().copied().chain(func.results(inst)).map(|value| func.ty(value)).collect::<Vec<_>>()
        };
        self.changes().flat_map(values).filter(|ty| ty.element().is_int()).map(|ty| ty.element_bits()).collect()
    }
}

impl std::fmt::Display for Step {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [old, new] = [&self.old, &self.new].map(|func| ir::text::print_function(&self.module, func));
        write!(out, "; before\n{}\n; after\n{}", old.trim(), new.trim())
    }
}
