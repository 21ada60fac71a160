//! Dominance frontiers, without a list for each block: those lists can take the square of the function's size.
//!
//! An edge into a join brings it into the frontiers of the edge's source and of its dominators, up to one that
//! dominates the join or the source of an earlier edge into it. In a preorder of the dominator tree, a block's frontier
//! is thus the edges in one range whose barrier lies before that range, and a tree of minima finds those.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Cfg, Dominators};
use crate::BlockId;

const ROOT: usize = 1;
const NO_EDGE: u32 = u32::MAX;

pub struct Frontiers {
    /// The edges into joins, by source.
    edges: Vec<Edge>,
    /// Node `n` holds the lower of nodes `2n` and `2n + 1`. The leaves are the barriers of the edges not yet taken.
    barriers: Vec<u32>,
    /// The nodes that have changed, each with what it held before.
    trail: Vec<(usize, u32)>,
}

/// The numbers are places in the dominator tree's preorder.
struct Edge {
    source: u32,
    /// The source of the edge before this one into the join; for the first, the join's immediate dominator.
    barrier: u32,
    join: BlockId,
}

impl Frontiers {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Self {
        let (number, mut edges) = (|block: BlockId| dominators.subtree(block).start, Vec::new());
        for &join in cfg.reverse_postorder().iter().filter(|&&block| cfg.predecessors(block).len() > 1) {
            let mut sources: SmallVec<[u32; 4]> = cfg.predecessors(join).iter().map(|&from| number(from)).collect();
            sources.sort_unstable();
            let mut barrier = number(dominators.immediate(join).expect("the entry is no join"));
            for source in sources {
                edges.extend((source > barrier).then_some(Edge { source, barrier, join }));
                barrier = source;
            }
        }
        edges.sort_by_key(|edge| edge.source);

        let leaves = edges.len().next_power_of_two();
        let mut barriers = vec![NO_EDGE; 2 * leaves];
        barriers[leaves..].iter_mut().zip(&edges).for_each(|(leaf, edge)| *leaf = edge.barrier);
        (ROOT..leaves).rev().for_each(|node| barriers[node] = barriers[2 * node].min(barriers[2 * node + 1]));
        Self { edges, barriers, trail: Vec::new() }
    }

    /// Visits the frontier of the block with this [subtree](Dominators::subtree). A join that has been visited since
    /// the last [`Self::restore`] may be left out, so that no edge is looked at twice.
    pub fn take(&mut self, subtree: Range<u32>, mut visit: impl FnMut(BlockId)) {
        let first_from = |number: u32| self.edges.partition_point(|edge| edge.source < number);
        let wanted = first_from(subtree.start)..first_from(subtree.end);
        if !wanted.is_empty() {
            self.take_below(ROOT, 0..self.barriers.len() / 2, &wanted, subtree.start, &mut visit);
        }
    }

    pub fn restore(&mut self) {
        self.trail.drain(..).rev().for_each(|(node, barrier)| self.barriers[node] = barrier);
    }

    /// The node stands for the edges in `span`, which halves at each step down.
    fn take_below(
        &mut self,
        node: usize,
        span: Range<usize>,
        wanted: &Range<usize>,
        start: u32,
        visit: &mut impl FnMut(BlockId),
    ) {
        if self.barriers[node] >= start || span.end <= wanted.start || wanted.end <= span.start {
            return;
        }
        self.trail.push((node, self.barriers[node]));
        self.barriers[node] = if span.len() == 1 {
            visit(self.edges[span.start].join);
            NO_EDGE
        } else {
            let middle = span.start + span.len() / 2;
            self.take_below(2 * node, span.start..middle, wanted, start, visit);
            self.take_below(2 * node + 1, middle..span.end, wanted, start, visit);
            self.barriers[2 * node].min(self.barriers[2 * node + 1])
        };
    }
}
