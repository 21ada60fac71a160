//! The order of blocks in memory, chosen after register allocation, when it is known which edges need no moves.
//!
//! Each block is followed by its likeliest successor, once most ways into that have been placed. So both arms of a
//! branch stay between it and their join unless one is rare, which keeps jumps short. Loops stay in one piece, and are
//! then rotated so that they end in their test.

use cranelift_entity::{EntitySet, SecondaryMap};
use ir::side_table;
use smallvec::SmallVec;

use super::{Data, Kind, Label, MachineFunction, jumps};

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

pub(super) fn run<E>(machine: &mut MachineFunction<E>, optimize: bool) -> Vec<Placed> {
    // Until blocks are skipped, a branch's successors have no other predecessor, so they give the edges' frequencies.
    let mut edges: Edges = side_table(machine.blocks.len());
    for (from, block) in machine.blocks.iter().filter(|_| optimize) {
        edges[from] =
            block.successors.iter().map(|&to| (to, block.frequency.min(machine.blocks[to].frequency))).collect();
    }
    let destinations = jumps::skip_blocks(machine, optimize);
    if optimize {
        jumps::copy_tails(machine);
    }
    let live = live_blocks(machine);
    if !optimize {
        return live.iter().map(|label| Placed { label, is_aligned: false, favours_second: false }).collect();
    }

    for (from, block) in &machine.blocks {
        edges[from].truncate(if live.contains(from) { block.successors.len() } else { 0 });
        edges[from].iter_mut().for_each(|(to, _)| *to = destinations[*to].unwrap_or(*to));
    }
    let order = rotate_loops(machine, &trace(machine, &live, &edges), &edges);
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

/// Where no successor can follow, the earliest block that is left does. Cold ones go last.
fn trace<E>(machine: &MachineFunction<E>, live: &EntitySet<Label>, edges: &Edges) -> Vec<Label> {
    let blocks = &machine.blocks;
    let forward = |from: Label| edges[from].iter().copied().filter(move |&(to, _)| to > from);
    // How much more must come from placed blocks, and how many warm blocks each loop still lacks.
    let (mut awaited, mut lacking) =
        (side_table::<Label, f32>(machine.blocks.len()), SecondaryMap::<Label, u32>::new());
    for from in live.iter() {
        forward(from).for_each(|(to, frequency)| awaited[to] += frequency * READY_SHARE);
        lacking[blocks[from].region] += u32::from(!blocks[from].is_cold);
    }

    let (mut order, mut placed) = (Vec::with_capacity(blocks.len()), EntitySet::with_capacity(blocks.len()));
    for cold in [false, true] {
        for start in live.iter().filter(|&label| blocks[label].is_cold == cold) {
            let mut next = Some(start).filter(|&start| !placed.contains(start));
            while let Some(label) = next {
                let region = blocks[label].region;
                order.push(label);
                placed.insert(label);
                lacking[region] -= u32::from(!cold);
                forward(label).for_each(|(to, frequency)| awaited[to] -= frequency);
                let stays_in_loop = |to: Label| {
                    blocks[to].region == region
                        || blocks[to].region == to && lacking[to] > 0 && blocks[to].frequency > blocks[label].frequency
                };
                let may_follow = |&(to, _): &(Label, f32)| {
                    !placed.contains(to)
                        && awaited[to] <= 0.0
                        && blocks[to].is_cold == cold
                        && (stays_in_loop(to) || lacking[region] == 0 || region == machine.entry())
                };
                let best = forward(label)
                    .filter(may_follow)
                    .reduce(|a, b| if b.1 > a.1 || b.1 == a.1 && b.0 < a.0 { b } else { a });
                next = best.map(|(to, _)| to).filter(|_| blocks[label].terminator().form.kind != Kind::IndirectJump);
            }
        }
    }
    order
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
