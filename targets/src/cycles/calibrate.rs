//! Measures a cost table on this processor.
//!
//! A chain of dependent steps gives an operation's latency, and independent streams its throughput. [`Mixtures`] then
//! show what operations compete for.

use std::time::Duration;

use indexmap::IndexMap;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ir::{Diagnostic, Loc, Op, Result, Type};
use isel::cost::{CostTable, Origin, Timing};

use super::catalog::{self, ADD, Key, LOAD, Recipe, key};
use super::mixtures::Mixtures;
use super::probe::{Bench, Part, Probe};
use crate::Compiler;

/// How long each of the stages takes, in seconds.
const OPERATIONS_TIME: u64 = 7;
const MIXTURES_TIME: u64 = 6;
const BRANCH_TIME: u64 = 1;

/// A figure this near a whole number of cycles, or of operations in a cycle, is that number.
const SNAP: f64 = 0.06;

/// What selection folds, and which casts it drops, are facts of the compiler. They are taken from its present table.
pub fn calibrate(compiler: &Compiler) -> Result<CostTable> {
    let style = ProgressStyle::with_template("calibrating {wide_bar} {msg:12}").expect("the template is valid");
    let progress = ProgressBar::new(OPERATIONS_TIME + MIXTURES_TIME + BRANCH_TIME)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear);
    let (mut bench, families) = (Bench::new(compiler), catalog::families());
    let stage = |name: &'static str, seconds| {
        progress.set_message(name);
        Stage { seconds, progress: &progress }
    };

    let operations = time_operations(&mut bench, &families, stage("operations", OPERATIONS_TIME))?;
    let mixtures =
        Mixtures::find(&families, &operations, |probes| stage("units", MIXTURES_TIME).time(&mut bench, probes))?;
    progress.set_message("branches");
    let coin_toss = bench.time_coin_toss(Duration::from_secs(BRANCH_TIME))?;

    let mut table = compiler.costs().clone();
    table.origin = Origin::MeasuredOn(processor_name()?.into());
    table.issue_width = mixtures.issue_width as f32;
    // Half of the tosses miss, and pricing adds the time of the condition itself.
    let condition = operations[&key(LOAD, Type::I8)].timing.latency + operations[&key(ADD, Type::I8)].timing.latency;
    table.mispredict = (2.0 * coin_toss as f32 - condition).max(0.0).round();
    table.set_timings(operations.iter().map(|(&key, measured)| (key, measured.timing)), mixtures.units(&families));
    Ok(table)
}

struct Stage<'a> {
    seconds: u64,
    progress: &'a ProgressBar,
}

impl Stage<'_> {
    fn time(self, bench: &mut Bench, probes: &[Probe]) -> Result<Vec<f64>> {
        let start = self.progress.position();
        bench
            .time(probes, Duration::from_secs(self.seconds), |elapsed| {
                self.progress.set_position(start + elapsed.as_secs())
            })
            .inspect(|_| self.progress.set_position(start + self.seconds))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Measured {
    pub timing: Timing,
    /// The instructions of the step that the throughput is of, its helpers' included.
    pub step_slots: f64,
}

pub(super) type Operations = IndexMap<Key, Measured>;

fn time_operations(bench: &mut Bench, families: &[Vec<Recipe>], stage: Stage) -> Result<Operations> {
    let mut probes = Vec::new();
    for recipe in families.iter().flatten() {
        let stream = recipe.stream().0;
        probes.push(Probe::new(&[Part { step: recipe.chain.as_ref().unwrap_or(stream), streams: 1, count: 1 }]));
        probes.push(Probe::new(&[Part { step: stream, streams: if stream.ty.is_int() { 8 } else { 12 }, count: 1 }]));
    }
    let cycles = stage.time(bench, &probes)?;

    let mut operations = Operations::new();
    for (index, recipe) in families.iter().flatten().enumerate() {
        let sum = |keys: &[Key], figure: fn(Timing) -> f32| {
            keys.iter().map(|key| f64::from(figure(operations[key].timing))).sum::<f64>()
        };
        let chain = snap(cycles[2 * index]) - sum(&recipe.helpers, |timing| timing.latency);
        let latency = if recipe.is_round_trip { chain / 2.0 } else { chain };
        let step_slots = bench.instructions(&probes[2 * index + 1])?;
        let slots = match recipe.key.0.op() {
            // It is fused with its compare.
            Op::Branch => 1.0,
            _ => step_slots - sum(recipe.stream().1, |timing| timing.slots),
        };
        let [latency, throughput, slots] =
            [snap(latency).max(1.0), snap(cycles[2 * index + 1]), slots.max(1.0)].map(|figure| figure as f32);
        operations.insert(recipe.key, Measured { timing: Timing { latency, throughput, slots }, step_slots });
    }
    Ok(operations)
}

/// Hardware counts in whole cycles and whole ports. Left in, the noise would make one of two equal operations cheaper.
fn snap(cycles: f64) -> f64 {
    let simple = if cycles < 0.75 { 1.0 / (1.0 / cycles).round() } else { cycles.round() };
    let chosen = if (cycles / simple - 1.0).abs() <= SNAP { simple } else { cycles };
    (chosen * 100.0).round() / 100.0
}

/// A virtual machine may give many generations one name, so the family and the model follow it.
fn processor_name() -> Result<String> {
    let info = std::fs::read_to_string("/proc/cpuinfo")
        .map_err(|error| Diagnostic::new(Loc::UNKNOWN, format!("cannot read /proc/cpuinfo: {error}")))?;
    let field = |name| {
        let mut fields = info.lines().filter_map(|line| line.split_once(':'));
        fields.find(|(key, _)| key.trim() == name).map_or("unknown", |(_, value)| value.trim())
    };
    Ok(format!("{} (family {}, model {})", field("model name"), field("cpu family"), field("model")))
}
