//! The order of blocks in memory, chosen after register allocation, when it is known which edges need no moves.
//!
//! Blocks are chained along their most frequent edges, as by Pettis and Hansen ("Profile Guided Code Positioning", 1990).

use cranelift_entity::{EntitySet, SecondaryMap};

use super::{Data, Kind, Label, MachineFunction};

/// An indirect jump's block of up to this many instructions is copied into its predecessors, so that each copy is
/// predicted on its own.
const MAX_DISPATCH_COPY: usize = 20;
/// Falling through in place of a jump also saves the jump, which tips otherwise equal choices.
const JUMP_BONUS: f32 = 1.05;
/// A block is aligned if backward branches come to it this many times as often as anything else.
const ALIGN_RATIO: f32 = 4.0;

#[derive(Clone, Copy)]
pub(super) struct Placed {
    pub label: Label,
    pub is_aligned: bool,
}

#[derive(Clone, Copy)]
struct Edge {
    from: Label,
    to: Label,
    frequency: f32,
}

pub(super) fn run<E>(machine: &mut MachineFunction<E>, optimize: bool) -> Vec<Placed> {
    // Until empty blocks are skipped, a branch's successors have no other predecessor, so they give the edges' frequencies.
    let frequency = |from: Label, to: Label| machine.blocks[from].frequency.min(machine.blocks[to].frequency);
    let direct =
        machine.blocks.iter().filter(|(_, block)| matches!(block.terminator().form.kind, Kind::Jump | Kind::Branch));
    let direct = direct.flat_map(|(from, block)| block.successors.iter().map(move |&to| (from, to)));
    let mut edges: Vec<_> = direct.map(|(from, to)| Edge { from, to, frequency: frequency(from, to) }).collect();

    let destinations = skip_empty_blocks(machine);
    if optimize {
        copy_dispatch_blocks(machine);
    }
    let live = live_blocks(machine);
    if !optimize {
        return live.iter().map(|label| Placed { label, is_aligned: false }).collect();
    }

    edges.retain(|edge| {
        live.contains(edge.from) && machine.blocks[edge.from].terminator().form.kind != Kind::IndirectJump
    });
    edges.iter_mut().for_each(|edge| edge.to = destinations[edge.to].unwrap_or(edge.to));
    let order = chain(machine, &live, &mut edges);
    align_loops(machine, &order, &edges)
}

/// Redirects whatever leads to a block that only jumps, and gives the new destinations.
fn skip_empty_blocks<E>(machine: &mut MachineFunction<E>) -> SecondaryMap<Label, Option<Label>> {
    let mut destinations = SecondaryMap::<Label, Option<Label>>::new();
    for (label, block) in machine.blocks.iter().skip(1).rev() {
        if block.insts.len() == 1 && block.terminator().form.kind == Kind::Jump {
            // An earlier block is not decided yet and is taken as it is, so an endless loop keeps a jump.
            destinations[label] = destinations[block.successors[0]].or(Some(block.successors[0]));
        }
    }
    let redirect = |label: &mut Label| *label = destinations[*label].unwrap_or(*label);
    machine.blocks.values_mut().flat_map(|block| &mut block.successors).for_each(redirect);
    machine.labels.iter_mut().for_each(|(_, label)| redirect(label));
    for data in machine.data.values_mut() {
        if let Data::JumpTable(labels) = data {
            labels.iter_mut().for_each(redirect);
        }
    }
    destinations
}

fn copy_dispatch_blocks<E>(machine: &mut MachineFunction<E>) {
    if machine.labels.is_empty() {
        return;
    }
    for label in machine.blocks.keys() {
        let block = &machine.blocks[label];
        let (Kind::Jump, &[next]) = (block.terminator().form.kind, &block.successors[..]) else { continue };
        let dispatch = &machine.blocks[next];
        if dispatch.terminator().form.kind == Kind::IndirectJump && dispatch.insts.len() <= MAX_DISPATCH_COPY {
            let copy = dispatch.insts.clone();
            let block = &mut machine.blocks[label];
            block.insts.pop();
            block.insts.extend(copy);
            block.successors.clear();
        }
    }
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

/// Chains keep the order of their earliest blocks, which holds loops together; cold ones go last.
fn chain<E>(machine: &MachineFunction<E>, live: &EntitySet<Label>, edges: &mut [Edge]) -> Vec<Label> {
    let blocks = &machine.blocks;
    let worth = |edge: &Edge| edge.frequency * if blocks[edge.from].successors.len() == 1 { JUMP_BONUS } else { 1.0 };
    edges.sort_by(|a, b| worth(b).total_cmp(&worth(a)));

    let mut next = SecondaryMap::<Label, Option<Label>>::new();
    let mut has_previous = EntitySet::new();
    // For the first and the last block of a chain of several.
    let mut other_end = SecondaryMap::<Label, Option<Label>>::new();
    for &Edge { from, to, .. } in edges.iter() {
        let (first, last) = (other_end[from].unwrap_or(from), other_end[to].unwrap_or(to));
        if next[from].is_none()
            && !has_previous.contains(to)
            && first != to
            && blocks[from].is_cold == blocks[to].is_cold
        {
            next[from] = Some(to);
            has_previous.insert(to);
            (other_end[first], other_end[last]) = (Some(last), Some(first));
        }
    }

    let members = |first| std::iter::successors(Some(first), |&label| next[label]);
    let mut chains: Vec<_> = live.iter().filter(|&label| !has_previous.contains(label)).collect();
    chains.sort_by_cached_key(|&first| (blocks[first].is_cold, members(first).min()));
    chains.into_iter().flat_map(members).collect()
}

fn align_loops<E>(machine: &MachineFunction<E>, order: &[Label], edges: &[Edge]) -> Vec<Placed> {
    let mut positions = SecondaryMap::<Label, usize>::new();
    order.iter().enumerate().for_each(|(position, &label)| positions[label] = position);
    let (mut backward, mut through) = (SecondaryMap::<Label, f32>::new(), SecondaryMap::<Label, f32>::new());
    for edge in edges {
        if positions[edge.to] <= positions[edge.from] {
            backward[edge.to] += edge.frequency;
        } else if positions[edge.to] == positions[edge.from] + 1 {
            through[edge.to] += edge.frequency;
        }
    }
    let is_aligned = |label: Label| {
        let head = &machine.blocks[machine.blocks[label].region];
        backward[label] > ALIGN_RATIO * through[label]
            && machine.blocks[label].region != machine.entry()
            && ALIGN_RATIO * backward[label] > head.frequency
    };
    order.iter().map(|&label| Placed { label, is_aligned: is_aligned(label) }).collect()
}
