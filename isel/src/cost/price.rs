//! The one function that prices code.
//!
//! An out-of-order core is held up by its longest chain of dependencies, by its issue width or by its busiest unit,
//! whichever is worst. Mispredicted branches come on top of that.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::fmt;

use ir::{Function, Op};
use smallvec::SmallVec;

use super::graph::{Graph, Input};
use super::table::MAX_UNITS;
use super::{CostTable, Odds, Predictability, Region, selection};
use crate::Context;

/// Prices that differ by less than one over this are equal, so that rounding never looks like a gain.
const STEPS_PER_CYCLE: f32 = 1024.0;
/// A loop's chain is timed over this many iterations, after as many in which its start-up dies down.
const TIMED_ITERATIONS: u32 = 2;

/// The time of one run of a region, in cycles. Of two that take as long, the one with less work is cheaper.
#[derive(Clone, Copy, Debug, Default)]
pub struct Price {
    /// The longest chain of dependencies; in a loop, what each iteration adds to it.
    pub chain: f32,
    pub issue: f32,
    pub busiest_unit: f32,
    pub mispredictions: f32,
    /// What the instructions would take if none overlapped another in a unit or an issue slot.
    pub work: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Bound {
    Chain,
    Issue,
    Unit,
}

pub fn price(func: &Function, cx: &Context, region: &Region) -> Price {
    thread_local!(static GRAPH: RefCell<Graph> = RefCell::default());
    GRAPH.with_borrow_mut(|graph| {
        graph.build(func, region);
        selection::assign_costs(func, cx, graph);
        let mut price = occupancy(graph, cx.costs);
        price.chain = run_once(func, region, graph);
        price.mispredictions = mispredictions(graph, cx.costs);
        if region.header.is_some() {
            price.chain = recurrence(func, region, graph);
        }
        price
    })
}

/// The bounds that do not depend on the order of instructions.
fn occupancy(graph: &Graph, costs: &CostTable) -> Price {
    let (mut price, mut busy) = (Price::default(), [0.0; MAX_UNITS]);
    let mut occupy = |unit: u8, cycles: f32| {
        busy[usize::from(unit)] += cycles;
        price.busiest_unit = price.busiest_unit.max(busy[usize::from(unit)]);
    };
    for node in graph.nodes.iter().filter(|node| node.is_live) {
        let (timing, weight) = (node.cost.timing, node.step.weight);
        let issue = if node.is_fused { 0.0 } else { timing.slots / costs.issue_width };
        price.issue += weight * issue;
        price.work += weight * (issue + timing.throughput);
        occupy(node.cost.unit, weight * timing.throughput);
        if let Some(unit) = node.cost.ports
            && let Some(ports) = costs.units()[usize::from(unit)].ports
        {
            occupy(unit, weight * timing.slots / ports);
        }
    }
    price
}

/// Finds when each result is ready, and gives the latest time. The header's phis keep the times that they have.
fn run_once(func: &Function, region: &Region, graph: &mut Graph) -> f32 {
    let mut latest = 0f32;
    for index in 0..graph.nodes.len() {
        let (node, inputs) = (&graph.nodes[index], graph.inputs(index));
        let ready = |input: &Input| ready(graph, *input);
        // A predicted branch does not wait for its condition, so what follows waits only for the side that ran.
        let ready = match (node.op, node.step.odds) {
            _ if !node.is_live || is_carried(func, region, graph, index) => continue,
            (Op::Phi, _) => arrival(func, region, graph, index),
            (Op::Select, Some(Odds { probability, .. })) => {
                probability * ready(&inputs[1]) + (1.0 - probability) * ready(&inputs[2])
            }
            (Op::Branch, _) => continue,
            _ => inputs.iter().map(ready).fold(0.0, f32::max) + node.cost.timing.latency,
        };
        latest = latest.max(ready * node.step.weight.min(1.0));
        graph.nodes[index].ready = ready;
    }
    latest
}

/// How fast the slowest loop-carried value advances. One iteration has run.
fn recurrence(func: &Function, region: &Region, graph: &mut Graph) -> f32 {
    let phis: SmallVec<[usize; 16]> = (0..graph.nodes.len())
        .take_while(|&node| is_carried(func, region, graph, node))
        .filter(|&node| graph.nodes[node].is_live)
        .collect();
    let arrivals =
        |graph: &Graph| -> SmallVec<[f32; 16]> { phis.iter().map(|&phi| arrival(func, region, graph, phi)).collect() };
    let mut iterate = |count| {
        for _ in 0..count {
            phis.iter().zip(arrivals(graph)).for_each(|(&phi, time)| graph.nodes[phi].ready = time);
            run_once(func, region, graph);
        }
        arrivals(graph)
    };
    let (start, end) = (iterate(TIMED_ITERATIONS - 1), iterate(TIMED_ITERATIONS));
    start.iter().zip(end).map(|(start, end)| (end - start) / TIMED_ITERATIONS as f32).fold(0.0, f32::max)
}

fn is_carried(func: &Function, region: &Region, graph: &Graph, node: usize) -> bool {
    graph.nodes[node].op == Op::Phi && Some(func.block_of(graph.nodes[node].step.inst)) == region.header
}

/// When a phi's operand is ready, on average over the region's edges into its block.
fn arrival(func: &Function, region: &Region, graph: &Graph, phi: usize) -> f32 {
    let inst = graph.nodes[phi].step.inst;
    let (block, mut sum, mut total) = (func.block_of(inst), 0.0, 0.0);
    for &(from, _, weight) in region.edges.iter().filter(|edge| edge.1 == block) {
        if let Some(index) = func.targets(inst).iter().position(|&source| source == from) {
            sum += weight * ready(graph, graph.inputs(phi)[index]);
            total += weight;
        }
    }
    if total > 0.0 { sum / total } else { 0.0 }
}

fn ready(graph: &Graph, input: Input) -> f32 {
    input.node.map_or(0.0, |node| graph.nodes[node].ready)
}

/// A miss is found only once the condition is known, and after a miss nothing has been computed ahead.
fn mispredictions(graph: &Graph, costs: &CostTable) -> f32 {
    let branches = graph.nodes.iter().enumerate().filter(|(_, node)| node.is_live);
    let lost = branches.filter_map(|(index, node)| {
        let Odds { probability, predictability } = node.step.odds?;
        let even_rate = match predictability {
            Predictability::Weighted | Predictability::Unpredictable => 0.5,
            Predictability::Unknown => costs.unknown_miss_rate,
            Predictability::Regular => costs.regular_miss_rate,
            Predictability::Shared => 0.0,
        };
        let misses = node.step.weight * 2.0 * probability.min(1.0 - probability) * even_rate;
        Some(misses * (costs.mispredict + ready(graph, graph.inputs(index)[0])))
    });
    lost.fold(0.0, |sum, cycles| sum + cycles)
}

impl Price {
    pub fn cycles(self) -> f32 {
        self.chain.max(self.issue).max(self.busiest_unit) + self.mispredictions
    }

    pub fn bound(self) -> Bound {
        match self.issue.max(self.busiest_unit) {
            throughput if self.chain >= throughput => Bound::Chain,
            _ if self.issue >= self.busiest_unit => Bound::Issue,
            _ => Bound::Unit,
        }
    }

    fn rank(&self) -> [u64; 2] {
        [self.cycles(), self.work].map(|cycles| (cycles * STEPS_PER_CYCLE).round() as u64)
    }
}

impl Ord for Price {
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank().cmp(&other.rank())
    }
}

impl PartialOrd for Price {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Price {
    fn eq(&self, other: &Self) -> bool {
        self.rank() == other.rank()
    }
}

impl Eq for Price {}

/// The cycles alone, without a unit.
impl fmt::Display for Price {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:.2}", self.cycles())
    }
}
