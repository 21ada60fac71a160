//! The order of blocks in memory, chosen after register allocation, when it is known which edges need no moves.
//!
//! Each block is followed by its likeliest successor, once most ways into that have been placed. So both arms of a
//! branch stay between it and their join unless one is rare, which keeps jumps short. Loops stay in one piece, and are
//! then rotated so that they end in their test.

use cranelift_entity::{EntitySet, SecondaryMap};
use ir::side_table;
use smallvec::SmallVec;

use super::jumps::{self, Twins};
use super::{Data, Kind, Label, MachineFunction};

/// A block may be placed once this share of what comes into it from earlier blocks comes from placed ones.
const READY_SHARE: f32 = 0.8;
/// A block is aligned if backward branches come to it this many times as often as anything else.
const ALIGN_RATIO: f32 = 4.0;
/// Nor is it aligned if they come less often than this for each call.
const MIN_ALIGNED_RUNS: f32 = 0.2;

#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub label: Label,
    pub is_aligned: bool,
    /// Its branch goes to the second successor more often than to the first.
    pub favours_second: bool,
}

/// For each block, its successors and how often it goes to each.
type Edges = SecondaryMap<Label, SmallVec<[(Label, f32); 2]>>;

/// The blocks that do more than jump, in the order that they have.
pub(super) fn plain<E>(machine: &mut MachineFunction<E>) -> Vec<Placed> {
    jumps::skip_blocks(machine, Twins::Kept);
    live_blocks(machine).iter().map(|label| Placed { label, is_aligned: false, favours_second: false }).collect()
}

pub(super) fn by_frequency<E>(machine: &mut MachineFunction<E>) -> Vec<Placed> {
    // Until blocks are skipped, a branch's successors have no other predecessor, so they give the edges' frequencies.
    let mut edges: Edges = side_table(machine.blocks.len());
    for (from, block) in &machine.blocks {
        edges[from] =
            block.successors.iter().map(|&to| (to, block.frequency.min(machine.blocks[to].frequency))).collect();
    }
    let destinations = jumps::skip_blocks(machine, Twins::Merged);
    jumps::copy_tails(machine);

    let live = live_blocks(machine);
    for (from, block) in &machine.blocks {
        edges[from].truncate(if live.contains(from) { block.successors.len() } else { 0 });
        edges[from].iter_mut().for_each(|(to, _)| *to = destinations[*to].unwrap_or(*to));
    }
    let order = rotate_loops(machine, &Tracer::new(machine, &live, &edges).order(&live), &edges);
    finish(machine, &order, &edges)
}

/// An indirect jump goes through a table or a `blockaddress`, so those count as roots.
fn live_blocks<E>(machine: &MachineFunction<E>) -> EntitySet<Label> {
    let mut pending = vec![machine.entry()];
    pending.extend(machine.labels.iter().map(|&(_, label)| label));
    for data in machine.data.values() {
        if let Data::JumpTable(labels) = data {
            pending.extend(labels);
        }
    }
    let mut live = EntitySet::with_capacity(machine.blocks.len());
    while let Some(label) = pending.pop() {
        if live.insert(label) {
            pending.extend(&machine.blocks[label].successors);
        }
    }
    live
}

/// Strings blocks together along their likeliest edges.
struct Tracer<'a, E: 'static> {
    machine: &'a MachineFunction<E>,
    edges: &'a Edges,
    /// How much more must come into each block from placed ones.
    awaited: SecondaryMap<Label, f32>,
    /// How many warm blocks each loop still lacks.
    lacking: SecondaryMap<Label, u32>,
    placed: EntitySet<Label>,
}

impl<'a, E> Tracer<'a, E> {
    fn new(machine: &'a MachineFunction<E>, live: &EntitySet<Label>, edges: &'a Edges) -> Self {
        let count = machine.blocks.len();
        let (awaited, placed) = (side_table(count), EntitySet::with_capacity(count));
        let mut tracer = Self { machine, edges, awaited, lacking: SecondaryMap::new(), placed };
        for from in live.iter() {
            forward(edges, from).for_each(|(to, frequency)| tracer.awaited[to] += frequency * READY_SHARE);
            tracer.lacking[machine.blocks[from].region] += u32::from(!machine.blocks[from].is_cold);
        }
        tracer
    }

    /// Where no successor can follow, the earliest block that is left does. Cold ones go last.
    fn order(mut self, live: &EntitySet<Label>) -> Vec<Label> {
        let blocks = &self.machine.blocks;
        let starts = |cold| live.iter().filter(move |&label| blocks[label].is_cold == cold);
        let mut order = Vec::with_capacity(blocks.len());
        for start in starts(false).chain(starts(true)) {
            let mut next = Some(start);
            while let Some(label) = next.filter(|&label| self.placed.insert(label)) {
                order.push(label);
                self.lacking[blocks[label].region] -= u32::from(!blocks[label].is_cold);
                forward(self.edges, label).for_each(|(to, frequency)| self.awaited[to] -= frequency);
                next = self.follower(label);
            }
        }
        order
    }

    fn follower(&self, from: Label) -> Option<Label> {
        let best = forward(self.edges, from)
            .filter(|&(to, _)| self.may_follow(from, to))
            .reduce(|a, b| if b.1 > a.1 || b.1 == a.1 && b.0 < a.0 { b } else { a });
        best.map(|(to, _)| to).filter(|_| self.machine.blocks[from].terminator().form.kind != Kind::IndirectJump)
    }

    fn may_follow(&self, from: Label, to: Label) -> bool {
        let (from, next) = (&self.machine.blocks[from], &self.machine.blocks[to]);
        let enters_inner_loop = next.region == to && self.lacking[to] > 0 && next.frequency > from.frequency;
        let may_leave_loop = self.lacking[from.region] == 0 || from.region == self.machine.entry();
        !self.placed.contains(to)
            && self.awaited[to] <= 0.0
            && next.is_cold == from.is_cold
            && (next.region == from.region || enters_inner_loop || may_leave_loop)
    }
}

fn forward(edges: &Edges, from: Label) -> impl Iterator<Item = (Label, f32)> {
    edges[from].iter().copied().filter(move |&(to, _)| to > from)
}

/// Puts a block that jumps back to a loop's top right before that top, if it jumps more often than the loop is fallen
/// into. The same may then pay for the block that led to it.
fn rotate_loops<E>(machine: &MachineFunction<E>, order: &[Label], edges: &Edges) -> Vec<Label> {
    let frequency = |from: Label, to| edges[from].iter().filter(|edge| edge.0 == to).map(|edge| edge.1).sum::<f32>();
    let jumps = |from: Label| machine.blocks[from].terminator().form.kind == Kind::Jump;
    let mut latches = SecondaryMap::<Label, Option<(usize, f32)>>::new();
    let mut passed = EntitySet::new();
    for (position, &label) in order.iter().enumerate() {
        if let (true, &[(top, runs)]) = (jumps(label), &edges[label][..])
            && passed.contains(top)
            && machine.blocks[top].region == top
            && latches[top].is_none_or(|(_, most)| runs > most)
        {
            latches[top] = Some((position, runs));
        }
        passed.insert(label);
    }

    let (mut rotated, mut moved) = (Vec::<Label>::with_capacity(order.len()), EntitySet::new());
    for (position, &label) in order.iter().enumerate() {
        if let Some((latch, runs)) = latches[label].filter(|_| position > 0) {
            let falls_in = |first: usize| jumps(order[first - 1]) && frequency(order[first - 1], order[first]) > 0.0;
            let first = (position + 1..=latch).rev().find(|&first| !falls_in(first)).unwrap_or(latch + 1);
            // A branch that fell into the moved blocks now takes a jump more if its other way is not next either.
            let before = order[first - 1];
            let after = order.get(latch + 1).map_or(0.0, |&after| frequency(before, after));
            let others = edges[before].iter().map(|edge| edge.1).sum::<f32>()
                - frequency(before, order[first.min(latch)])
                - after;
            let entries = rotated.last().map_or(0.0, |&last| frequency(last, label));
            if runs > 2.0 * (entries + others)
                && !order[first..=latch].iter().any(|&label| moved.contains(label) || latches[label].is_some())
            {
                rotated.extend(&order[first..=latch]);
                moved.extend(order[first..=latch].iter().copied());
            }
        }
        if !moved.contains(label) {
            rotated.push(label);
        }
    }
    rotated
}

fn finish<E>(machine: &MachineFunction<E>, order: &[Label], edges: &Edges) -> Vec<Placed> {
    let mut positions = side_table::<Label, usize>(machine.blocks.len());
    order.iter().enumerate().for_each(|(position, &label)| positions[label] = position);
    let (mut backward, mut through) =
        (side_table::<Label, f32>(machine.blocks.len()), SecondaryMap::<Label, f32>::new());
    for &from in order {
        for &(to, frequency) in &edges[from] {
            if positions[to] <= positions[from] {
                backward[to] += frequency;
            } else if positions[to] == positions[from] + 1 {
                through[to] += frequency;
            }
        }
    }
    let is_aligned = |label: Label| {
        let head = &machine.blocks[machine.blocks[label].region];
        backward[label] > ALIGN_RATIO * through[label]
            && backward[label] > MIN_ALIGNED_RUNS
            && machine.blocks[label].region != machine.entry()
            && ALIGN_RATIO * backward[label] > head.frequency
    };
    let favours_second = |label: Label| matches!(edges[label][..], [first, second] if second.1 > first.1);
    order
        .iter()
        .map(|&label| Placed { label, is_aligned: is_aligned(label), favours_second: favours_second(label) })
        .collect()
}
