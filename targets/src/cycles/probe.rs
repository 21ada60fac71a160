//! Loops that repeat a few operations, compiled by minicc itself and timed.
//!
//! Empty inline assembly stands between the steps. It emits nothing, and keeps selection from merging them.

#![allow(unsafe_code)]

use std::collections::BTreeSet;
use std::fmt::Write;
use std::mem::transmute;
use std::time::{Duration, Instant};

use ir::{Module, Result, Sources, Type};

use super::Clock;
use super::catalog::{Step, suffix};
use crate::Compiler;
use crate::jit::Jit;

/// About how many steps a loop's body has, so that the loop's own instructions hardly count.
const BODY_STEPS: u32 = 120;
/// About how many cycles a trial takes: long for the clock, and short for an interrupt.
const TRIAL_CYCLES: f64 = 12_000.0;
/// Low, because a neighbour on the core's other thread takes half of the ports nearly all the time.
const QUANTILE: f64 = 0.004;
const PILOT_ITERATIONS: u64 = 8;
/// The bytes that a probe may read.
const DATA_SIZE: usize = 4096;

/// The passes that a probe needs for its instructions to be the usual ones. All others might rewrite it.
const KEPT_PASSES: [&str; 3] = ["flags", "slack", "layout"];

/// A step, and its share of a probe.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub step: &'a Step,
    /// How many chains of dependent steps take turns.
    pub streams: u32,
    /// How many steps there are in each group.
    pub count: u32,
}

/// The text of a module whose `@probe(i64 %iterations, ptr %zeros)` repeats a group of steps.
pub struct Probe {
    pub text: String,
    /// How many groups one iteration runs.
    pub groups: u32,
}

/// Aligned, so that no access spans two cache lines.
#[repr(align(64))]
struct Data([u8; DATA_SIZE]);

type Entry = unsafe extern "C" fn(iterations: u64, data: *const u8);

/// Gives a call that returns its operand, such as `i32 %x`, in a way that no compiler sees through.
type Hide = fn(ty: &str, operand: &str) -> String;

impl Probe {
    pub fn new(parts: &[Part]) -> Self {
        let hide: Hide = |ty, operand| format!("call {ty} asm sideeffect \"\", \"={},0\"({operand})", class(operand));
        Self::hiding_with(hide, parts)
    }

    pub fn hiding_with(hide: Hide, parts: &[Part]) -> Self {
        let steps: u32 = parts.iter().map(|part| part.count).sum();
        let streams = parts.iter().map(|part| part.streams).max().unwrap_or(1);
        let groups = BODY_STEPS.div_ceil(steps).next_multiple_of(streams);
        let (mut phis, mut body) = (String::new(), String::new());
        let value = |part: usize, turn: u32| format!("%p{part}.{turn}");
        for group in 0..groups {
            for (index, part) in parts.iter().enumerate() {
                for turn in group * part.count..(group + 1) * part.count {
                    write_step(&mut body, part.step, &value(index, turn), &value(index, turn + part.streams), hide);
                }
            }
        }
        for (index, part) in parts.iter().enumerate().filter(|(_, part)| part.step.text.contains("$r")) {
            let (ty, turns) = (part.step.ty, groups * part.count);
            let start = if part.step.text.contains("%zeros") { "0".to_owned() } else { format!("%{}", suffix(ty)) };
            for stream in 0..part.streams {
                let (first, last) = (value(index, stream), value(index, turns + stream));
                let _ = writeln!(phis, "{first} = phi {ty} [{start}, %entry], [{last}, %latch]");
            }
        }
        Self { text: module_text(&unknowns(parts.iter().map(|part| part.step.ty)), &phis, &body), groups }
    }

    /// Branches on each byte of the data.
    fn of_branch() -> Self {
        let body = "%at = getelementptr i8, ptr %zeros, i64 %left
            %byte = load i8, ptr %at
            %taken = icmp slt i8 %byte, 0
            br i1 %taken, label %arm, label %latch
            arm:
            store volatile i8 0, ptr %scratch\n";
        Self { text: module_text("", "", body), groups: 1 }
    }

    pub fn module(&self) -> Result<Module> {
        let mut sources = Sources::new();
        let file = sources.add("probe", self.text.as_str())?;
        ir::text::parse(&sources, file)
    }
}

fn module_text(unknowns: &str, phis: &str, body: &str) -> String {
    format!(
        "define void @probe(i64 %iterations, ptr %zeros) {{
         entry:
           %scratch = alloca [16 x i8], align 16
           {unknowns}br label %loop
         loop:
           %left = phi i64 [%iterations, %entry], [%next, %latch]
           {phis}{body}br label %latch
         latch:
           %next = add i64 %left, -1
           %done = icmp eq i64 %next, 0
           br i1 %done, label %exit, label %loop
         exit:
           ret void
         }}
         define internal void @nothing() noinline {{ ret void }}
         {}!0 = !{{!\"branch_weights\", i32 1, i32 100000}}",
        declarations(body)
    )
}

/// An integer is odd and has half of its bits, and a float is just over one, so that chains of them stay ordinary.
fn unknowns(types: impl Iterator<Item = Type>) -> String {
    let types = types.flat_map(|ty| [ty, ty.element()]).chain([Type::I32, Type::I64]);
    let define = |ty: Type| {
        let lane = match ty.element_bits() {
            _ if ty.element().is_float() => "0x3FF0000020000000".to_owned(),
            bits => ((1_u64 << (bits / 2)) - 5).to_string(),
        };
        let value = if ty.is_vector() { format!("splat ({} {lane})", ty.element()) } else { lane };
        format!("store volatile {ty} {value}, ptr %scratch\n%{} = load volatile {ty}, ptr %scratch\n", suffix(ty))
    };
    types.filter(|&ty| ty != Type::I1 && !ty.is_ptr()).collect::<BTreeSet<_>>().into_iter().map(define).collect()
}

/// Of the intrinsics that the body calls.
fn declarations(body: &str) -> String {
    let declare = |line: &str| {
        let (head, args) = line.split_once("= call ")?.1.split_once('(').filter(|(head, _)| head.contains('@'))?;
        let types: Vec<_> = args.split(", ").filter_map(|arg| Some(arg.rsplit_once(' ')?.0)).collect();
        Some(format!("declare {head}({})\n", types.join(", ")))
    };
    body.lines().filter_map(declare).collect::<BTreeSet<_>>().into_iter().collect()
}

/// Spells out the notation of the [catalog](super::catalog).
fn write_step(out: &mut String, step: &Step, input: &str, output: &str, hide: Hide) {
    let ending = if step.text.contains("$r") { format!("\n{output} = hide T $r") } else { String::new() };
    let text = (step.text.clone() + &ending).replace('T', &step.ty.to_string());
    let text =
        text.replace("$x", input).replace("$y", &format!("%{}", suffix(step.ty))).replace('$', &format!("{input}."));
    for line in text.lines().map(str::trim) {
        let _ = if let Some(operand) = line.strip_prefix("keep ") {
            writeln!(out, "call void asm sideeffect \"\", \"{}\"({operand})", class(operand))
        } else if let Some((name, operand)) = line.split_once(" = hide ") {
            let ty = operand.rsplit_once(' ').map_or(operand, |(ty, _)| ty);
            writeln!(out, "{name} = {}", hide(ty, operand))
        } else if let Some(label) = line.strip_prefix("label %") {
            writeln!(out, "{label}:")
        } else {
            writeln!(out, "{line}")
        };
    }
}

/// The constraint for a register that holds the operand.
fn class(operand: &str) -> char {
    if operand.starts_with('i') { 'r' } else { 'x' }
}

/// A compiler for the same processor that leaves a probe as it is written.
pub fn as_written(compiler: &Compiler) -> Compiler {
    let mut compiler = compiler.plain();
    let passes = isel::pipeline::optional_passes().map(|(name, _)| name);
    compiler.options.disabled = passes.filter(|name| !KEPT_PASSES.contains(name)).collect();
    compiler
}

/// Whether a line of assembly is an instruction other than a copy between registers, which takes no port.
fn does_work(line: &str) -> bool {
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["movq" | "movaps", from, to] if from.starts_with('%') && from.get(..2) == to.get(..2) => false,
        [first, ..] => line.starts_with('\t') && !first.starts_with('.'),
        [] => false,
    }
}

/// Compiles and times probes.
pub struct Bench {
    compiler: Compiler,
    clock: Clock,
}

impl Bench {
    /// The probes are compiled for the features that `compiler` has.
    pub fn new(compiler: &Compiler) -> Self {
        Self { compiler: as_written(compiler), clock: Clock::default() }
    }

    /// How many instructions a group is compiled to, but for copies.
    pub fn instructions(&self, probe: &Probe) -> Result<f64> {
        let count = |probe: &Probe| {
            let assembly = self.compiler.assembly(&mut probe.module()?)?;
            Ok(assembly.lines().filter(|line| does_work(line)).count() as f64)
        };
        let frame = Probe { text: module_text("", "", ""), groups: 1 };
        Ok(((count(probe)? - count(&frame)?) / f64::from(probe.groups)).round())
    }

    /// The cycles that a group of each probe takes. `progress` hears how much of the duration has passed.
    pub fn time(&mut self, probes: &[Probe], duration: Duration, progress: impl Fn(Duration)) -> Result<Vec<f64>> {
        let (_jit, entries) = self.load(probes)?;
        let zeros = Data([0; DATA_SIZE]);
        let mut run = |iterations: &[u64], duration| {
            let start = Instant::now();
            let cycles = self.clock.cycles(probes.len(), duration, QUANTILE, |index, stopwatch| {
                if index == 0 {
                    progress(start.elapsed());
                }
                // SAFETY: The probe is still mapped, and reads only the start of its data.
                let call = |iterations| unsafe { entries[index](iterations, zeros.0.as_ptr()) };
                // The other probes have pushed this one out of the caches.
                call(2);
                stopwatch.time(|| call(iterations[index]))
            });
            cycles
                .into_iter()
                .zip(iterations)
                .map(|(cycles, &iterations)| cycles / iterations as f64)
                .collect::<Vec<_>>()
        };
        let pilot = run(&vec![PILOT_ITERATIONS; probes.len()], Duration::ZERO);
        let iterations: Vec<_> = pilot.iter().map(|cycles| (TRIAL_CYCLES / cycles.max(1.0)).ceil() as u64).collect();
        Ok(run(&iterations, duration)
            .into_iter()
            .zip(probes)
            .map(|(cycles, probe)| cycles / f64::from(probe.groups))
            .collect())
    }

    /// How many cycles a branch takes longer when it is a coin toss than when it always goes one way.
    pub fn time_coin_toss(&mut self, duration: Duration) -> Result<f64> {
        let (_jit, entries) = self.load(&[Probe::of_branch()])?;
        let (mut data, mut random) = ([0_u8; DATA_SIZE], fastrand::Rng::with_seed(0));
        let iterations = DATA_SIZE as u64 - 1;
        // Luck varies the number of misses, so the lowest samples are not the truest.
        let cycles = self.clock.cycles(2, duration, 0.1, |index, stopwatch| {
            // The predictor would learn data that it had seen before.
            if index == 0 {
                data.fill(0)
            } else {
                random.fill(&mut data)
            };
            // SAFETY: The probe is still mapped, and reads the bytes from 1 to `iterations`.
            stopwatch.time(|| unsafe { entries[0](iterations, data.as_ptr()) })
        });
        Ok((cycles[1] - cycles[0]) / iterations as f64)
    }

    /// The entries are valid for as long as the JIT is.
    fn load(&self, probes: &[Probe]) -> Result<(Jit, Vec<Entry>)> {
        let mut jit = Jit::new([]);
        let load = |probe: &Probe| {
            // SAFETY: A probe has no constructors.
            unsafe { jit.add(&self.compiler, &mut probe.module()?) }?;
            // SAFETY: `module_text` gives the function this type.
            Ok(unsafe { transmute::<*const u8, Entry>(jit.lookup(b"probe").expect("the module exports it")) })
        };
        let entries = probes.iter().map(load).collect::<Result<_>>()?;
        Ok((jit, entries))
    }
}
