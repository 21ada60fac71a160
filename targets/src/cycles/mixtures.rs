//! Finds what operations compete for, by running them together.
//!
//! Two that share nothing take no longer together than the slower takes alone. Each family of the catalog is tried on
//! its last type, and named by its index.

use std::iter::zip;

use indexmap::IndexSet;
use ir::{BinOp, Op, Result, Type};
use isel::cost::{CostTable, Member, Unit};

use super::calibrate::Operations;
use super::catalog::{self, ADD, Key, LOAD, Recipe, Step, key};
use super::probe::{Part, Probe};

/// Slower operations leave the ports idle, whichever they use.
const MAX_PORT_THROUGHPUT: f64 = 2.5;
/// Two operations share a unit if together they take this much of the sum of their times.
/// Less than all of it, because units that only overlap, such as a multiplier and one of two shifters, nearly serialize.
const SHARED: f64 = 0.87;

pub struct Mixtures {
    pub issue_width: f64,
    integer_ports: f64,
    on_integer_ports: Vec<usize>,
    sharing: Vec<(usize, usize)>,
}

impl Mixtures {
    /// `time` gives the cycles of each probe's group. All go to it at once, so that they take turns.
    pub fn find(
        families: &[Vec<Recipe>],
        operations: &Operations,
        time: impl FnOnce(&[Probe]) -> Result<Vec<f64>>,
    ) -> Result<Self> {
        let all: Vec<_> =
            families.iter().enumerate().map(|(family, recipes)| Ingredient::new(family, recipes, operations)).collect();
        let fastest = f64::from(operations[&key(ADD, Type::I64)].timing.throughput);
        let (integer_ports, filler) = (fastest.recip().round().max(1.0), catalog::integer_filler());
        let quick: Vec<_> = all.iter().filter(|one| one.throughput < MAX_PORT_THROUGHPUT).collect();
        let pairs = all
            .iter()
            .enumerate()
            .flat_map(|(index, &later)| all[..index].iter().map(move |&earlier| Pair([earlier, later])));
        let pairs: Vec<_> = pairs.filter(|pair| pair.may_share(fastest)).collect();

        let widest = widest_mixture(&all, &filler, integer_ports);
        let mut probes = vec![Probe::new(&widest), Probe::new(&[fill(&filler, 1.0)])];
        probes.extend(quick.iter().map(|one| Probe::new(&[one.part(1.0), fill(&filler, one.fillers(integer_ports))])));
        probes.extend(pairs.iter().map(Pair::probe));
        let cycles = time(&probes)?;
        let (&[widest_time, filler_time], rest) = cycles.split_first_chunk().expect("each probe has a time");
        let (among_fillers, in_pairs) = rest.split_at(quick.len());

        let widest_slots: u32 = widest.iter().map(|part| part.count).sum();
        let on_ports =
            zip(&quick, among_fillers).filter(|&(one, cycles)| one.takes_port(cycles / filler_time, integer_ports));
        let mut mixtures = Self {
            issue_width: (f64::from(widest_slots) / widest_time).round().max(integer_ports),
            integer_ports,
            on_integer_ports: on_ports.map(|(one, _)| one.family).collect(),
            sharing: Vec::new(),
        };
        let sharing = zip(&pairs, in_pairs).filter(|&(pair, &cycles)| mixtures.shares_unit(pair, cycles));
        mixtures.sharing = sharing.map(|(Pair([a, b]), _)| (a.family, b.family)).collect();
        Ok(mixtures)
    }

    /// The pair takes the sum of its times, and neither the issue width nor the integer ports explain that.
    fn shares_unit(&self, pair: &Pair, cycles: f64) -> bool {
        let on_ports = pair.0.iter().all(|one| self.on_integer_ports.contains(&one.family));
        let crowding = pair.total(|one| one.slots) / if on_ports { self.integer_ports } else { self.issue_width };
        let serial = SHARED * pair.total(|one| one.throughput);
        crowding < serial && serial < cycles
    }

    /// A family joins the first unit with all of whose members it competes. A unit is named after its first member.
    pub fn units(&self, families: &[Vec<Recipe>]) -> Vec<Unit> {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for family in 0..families.len() {
            match groups.iter_mut().find(|group| group.iter().all(|&member| self.sharing.contains(&(member, family)))) {
                Some(group) => group.push(family),
                None => groups.push(vec![family]),
            }
        }
        let integer = Unit {
            name: "integer".into(),
            ports: Some(self.integer_ports as f32),
            members: members(families, &self.on_integer_ports),
        };
        let shared = groups.iter().filter(|group| group.len() > 1).map(|group| {
            let (opcode, ty) = families[group[0]][0].key;
            Unit {
                name: format!("{opcode}-{}", catalog::suffix(ty)).replace('.', "-"),
                ports: None,
                members: members(families, group),
            }
        });
        [integer].into_iter().chain(shared).take(CostTable::MAX_SHARED_UNITS).collect()
    }
}

/// The operations of some families. An opcode stands without a type where that says the same.
fn members(families: &[Vec<Recipe>], chosen: &[usize]) -> Vec<Member> {
    let keys: Vec<Key> = chosen.iter().flat_map(|&family| &families[family]).map(|recipe| recipe.key).collect();
    let has_all_scalars = |opcode| {
        let mut all = families.iter().flatten().map(|recipe| recipe.key);
        all.all(|key| key.0 != opcode || key.1.is_vector() || keys.contains(&key))
    };
    let member =
        |&(opcode, ty): &Key| Member { opcode, ty: (ty.is_vector() || !has_all_scalars(opcode)).then_some(ty) };
    keys.iter().map(member).collect::<IndexSet<_>>().into_iter().collect()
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
    fn new(family: usize, recipes: &'a [Recipe], operations: &Operations) -> Self {
        let recipe = recipes.last().expect("a family has a member");
        let measured = operations[&recipe.key];
        Self { family, recipe, throughput: measured.timing.throughput.into(), slots: measured.step_slots }
    }

    /// Two ingredients' streams must fit the registers together.
    fn part(self, count: f64) -> Part<'a> {
        let step = self.recipe.stream().0;
        Part { step, streams: if step.ty.is_int() { 4 } else { 6 }, count: count as u32 }
    }

    /// Enough to keep the integer ports full for as long as the step takes.
    fn fillers(self, ports: f64) -> f64 {
        (ports * self.throughput.max(1.0)).ceil()
    }

    /// `time` is that of the step among its fillers, counted in fillers.
    fn takes_port(self, time: f64, ports: f64) -> bool {
        let helpers = self.recipe.stream().1.iter().filter(|(_, ty)| ty.is_int()).count();
        time > self.fillers(ports) + helpers as f64 + 0.5
    }

    /// Whether its time is that of one unit, and not of many instructions or of its helpers.
    fn has_one_bottleneck(self) -> bool {
        self.slots <= 2.0 && self.recipe.stream().1.is_empty() || self.throughput > self.slots.max(MAX_PORT_THROUGHPUT)
    }
}

struct Pair<'a>([Ingredient<'a>; 2]);

impl Pair<'_> {
    /// Operations as fast as the `fastest` are spread over all ports, and a unit's operations are alike in speed.
    fn may_share(&self, fastest: f64) -> bool {
        let quicker = self.0[0].throughput.min(self.0[1].throughput);
        self.0.iter().all(|one| one.has_one_bottleneck()) && quicker > 1.2 * fastest && self.slower() < 2.5 * quicker
    }

    fn probe(&self) -> Probe {
        Probe::new(&self.0.map(|one| one.part(self.count(one))))
    }

    fn total(&self, figure: fn(Ingredient) -> f64) -> f64 {
        self.0.into_iter().map(|one| self.count(one) * figure(one)).sum()
    }

    /// Both get about the same time, so that neither hides behind the other.
    fn count(&self, one: Ingredient) -> f64 {
        (self.slower() / one.throughput).round()
    }

    fn slower(&self) -> f64 {
        self.0[0].throughput.max(self.0[1].throughput)
    }
}

/// Keeps the integer, vector and load ports all busy.
fn widest_mixture<'a>(all: &[Ingredient<'a>], filler: &'a Step, integer_ports: f64) -> [Part<'a>; 3] {
    let saturate = |key| {
        let one = all.iter().find(|one| one.recipe.key == key).expect("the catalog has it");
        one.part(one.throughput.recip().round().max(1.0))
    };
    [
        fill(filler, integer_ports),
        saturate(key(Op::Binary(BinOp::Xor), Type::I64.vector(2))),
        saturate(key(LOAD, Type::I64)),
    ]
}

fn fill(filler: &Step, count: f64) -> Part<'_> {
    Part { step: filler, streams: 1, count: count as u32 }
}
