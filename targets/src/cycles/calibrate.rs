//! Measures a cost table on this processor.
//!
//! A chain of dependent steps gives an operation's latency, and independent streams its throughput. Mixtures then show
//! what operations compete for: two that share nothing take no longer together than the slower takes alone.

use std::iter::zip;
use std::time::Duration;

use indexmap::IndexMap;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ir::{Access, Align, BinOp, Diagnostic, Loc, Op, Result, Type};
use isel::cost::{CostTable, Member, Origin, Timing, Unit};

use super::catalog::{self, Key, Recipe, Step};
use super::probe::{Bench, Part, Probe};
use crate::Compiler;

/// How long each of the stages takes, in seconds.
const OPERATIONS_TIME: u64 = 7;
const MIXTURES_TIME: u64 = 6;
const BRANCH_TIME: u64 = 1;

/// A figure this near a whole number of cycles, or of operations in a cycle, is that number.
const SNAP: f64 = 0.06;
/// Slower operations leave the ports idle, whichever they use.
const MAX_PORT_THROUGHPUT: f64 = 2.5;
/// Two operations share a unit if together they take this much of the sum of their times.
const SHARED: f64 = 0.88;

const ADD: Op = Op::Binary(BinOp::Add);
const LOAD: Op = Op::Load(Access::aligned(Align::ONE));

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
    let mixtures = Mixtures::time(&mut bench, &families, &operations, stage("units", MIXTURES_TIME))?;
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
struct Measured {
    timing: Timing,
    /// The instructions of the step that the throughput is of, its helpers' included.
    step_slots: f64,
}

type Operations = IndexMap<Key, Measured>;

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

/// What running operations together shows. Each family is tried on its last type, and named by its index.
struct Mixtures {
    issue_width: f64,
    integer_ports: f64,
    on_integer_ports: Vec<usize>,
    sharing: Vec<(usize, usize)>,
}

/// A family's step in a mixture.
#[derive(Clone, Copy)]
struct Ingredient<'a> {
    family: usize,
    recipe: &'a Recipe,
    throughput: f64,
    slots: f64,
}

impl<'a> Ingredient<'a> {
    /// Two ingredients' streams must fit the registers together.
    fn part(self, count: u32) -> Part<'a> {
        let step = self.recipe.stream().0;
        Part { step, streams: if step.ty.is_int() { 4 } else { 6 }, count }
    }

    /// As many steps of each as take about the same time, so that neither hides behind the other.
    fn balanced_with(self, other: Self) -> [u32; 2] {
        let longer = self.throughput.max(other.throughput);
        [self, other].map(|ingredient| (longer / ingredient.throughput).round() as u32)
    }

    /// Slow operations keep their own unit busy, and fast ones are spread over many.
    fn may_share_with(self, other: Self, fastest: f64) -> bool {
        let (quick, slow) = (self.throughput.min(other.throughput), self.throughput.max(other.throughput));
        quick > 1.2 * fastest && slow < 2.5 * quick
    }
}

impl Mixtures {
    fn time(bench: &mut Bench, families: &[Vec<Recipe>], operations: &Operations, stage: Stage) -> Result<Self> {
        let ingredient = |(family, recipes): (usize, &'_ Vec<Recipe>)| {
            let Measured { timing, step_slots } = operations[&recipes[recipes.len() - 1].key];
            Ingredient {
                family,
                recipe: &families[family][recipes.len() - 1],
                throughput: timing.throughput.into(),
                slots: step_slots,
            }
        };
        let all: Vec<_> = families.iter().enumerate().map(ingredient).collect();
        let add_throughput = f64::from(operations[&key(ADD, Type::I64)].timing.throughput);
        let (integer_ports, filler) = ((1.0 / add_throughput).round().max(1.0), catalog::integer_filler());
        let fill = |count: f64| Part { step: &filler, streams: 1, count: count as u32 };

        let quick: Vec<_> = all.iter().filter(|one| one.throughput < MAX_PORT_THROUGHPUT).collect();
        let fillers = |one: &Ingredient| (integer_ports * one.throughput.max(1.0)).ceil();
        let pairs = all.iter().enumerate().flat_map(|(index, &a)| all[..index].iter().map(move |&b| (b, a)));
        let pairs: Vec<_> =
            pairs.filter(|(a, b)| a.may_share_with(*b, add_throughput) && a.slots.max(b.slots) <= 4.0).collect();

        let (widest, widest_slots) = widest_mixture(&all, &filler, integer_ports);
        let mut probes = vec![widest, Probe::new(&[fill(1.0)])];
        probes.extend(quick.iter().map(|one| Probe::new(&[one.part(1), fill(fillers(one))])));
        probes.extend(pairs.iter().map(|&(a, b)| {
            let counts = a.balanced_with(b);
            Probe::new(&[a.part(counts[0]), b.part(counts[1])])
        }));
        let cycles = stage.time(bench, &probes)?;
        let (issue_width, filler_time) = ((widest_slots / cycles[0]).round().max(integer_ports), cycles[1]);
        let (with_fillers, in_pairs) = cycles[2..].split_at(quick.len());

        let takes_port = |&(one, &cycles): &(&&Ingredient, &f64)| {
            let issue = (one.slots + fillers(one)) / issue_width;
            let helpers = one.recipe.stream().1.iter().filter(|(_, ty)| ty.is_int()).count() as f64;
            cycles > (fillers(one) + helpers + 0.5) * filler_time
                && (issue_width == integer_ports || cycles > issue || one.recipe.key.1.is_int())
        };
        let on_integer_ports: Vec<_> =
            zip(&quick, with_fillers).filter(takes_port).map(|(one, _)| one.family).collect();

        let shares = |&(&(a, b), &cycles): &(&(Ingredient, Ingredient), &f64)| {
            let counts = a.balanced_with(b).map(f64::from);
            let slots = counts[0] * a.slots + counts[1] * b.slots;
            let on_ports = [a, b].iter().all(|one| on_integer_ports.contains(&one.family));
            let crowding = slots / if on_ports { integer_ports } else { issue_width };
            let sum = counts[0] * a.throughput + counts[1] * b.throughput;
            cycles > SHARED * sum && crowding < SHARED * sum
        };
        let sharing = zip(&pairs, in_pairs).filter(shares).map(|((a, b), _)| (a.family, b.family)).collect();
        Ok(Self { issue_width, integer_ports, on_integer_ports, sharing })
    }

    /// A family joins the first unit with all of whose members it competes. A unit is named after its first member.
    fn units(&self, families: &[Vec<Recipe>]) -> Vec<Unit> {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for family in 0..families.len() {
            match groups.iter_mut().find(|group| group.iter().all(|&member| self.sharing.contains(&(member, family)))) {
                Some(group) => group.push(family),
                None => groups.push(vec![family]),
            }
        }
        let members = |group: &[usize]| {
            let keys = group.iter().flat_map(|&family| &families[family]).map(|recipe| recipe.key);
            keys.map(|(opcode, ty)| Member { opcode, ty: Some(ty) }).collect::<Vec<_>>()
        };
        let integer = Unit {
            name: "integer".into(),
            ports: Some(self.integer_ports as f32),
            members: members(&self.on_integer_ports),
        };
        let shared = groups.iter().filter(|group| group.len() > 1).map(|group| {
            let (opcode, ty) = families[group[0]][0].key;
            Unit {
                name: format!("{opcode}-{}", catalog::suffix(ty)).replace('.', "-"),
                ports: None,
                members: members(group),
            }
        });
        [integer].into_iter().chain(shared).take(CostTable::MAX_SHARED_UNITS).collect()
    }
}

/// Keeps the integer, vector and load ports all busy. Gives the instructions of a group too.
fn widest_mixture(all: &[Ingredient], filler: &Step, integer_ports: f64) -> (Probe, f64) {
    let saturate = |key| {
        let one = all.iter().find(|one| one.recipe.key == key).expect("the catalog has it");
        one.part((1.0 / one.throughput).round().max(1.0) as u32)
    };
    let integers = Part { step: filler, streams: 1, count: integer_ports as u32 };
    let parts = [integers, saturate(key(Op::Binary(BinOp::Xor), Type::I64.vector(2))), saturate(key(LOAD, Type::I64))];
    (Probe::new(&parts), parts.iter().map(|part| f64::from(part.count)).sum())
}

fn key(op: Op, ty: Type) -> Key {
    (op.into(), ty)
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
