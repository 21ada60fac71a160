//! The dominator tree, by the Semi-NCA algorithm (Georgiadis, "Linear-Time Algorithms for Dominators and Related
//! Problems", 2005).

use std::ops::Range;

use cranelift_entity::SecondaryMap;

use super::Cfg;
use crate::{BlockId, side_table};

pub struct Dominators {
    parents: SecondaryMap<BlockId, Option<BlockId>>,
    /// A block's subtree, as an interval of a preorder of the tree.
    subtrees: SecondaryMap<BlockId, Range<u32>>,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Self {
        let blocks = cfg.preorder();
        let immediate = immediate_dominators(cfg);
        let mut sizes = vec![1; blocks.len()];
        for number in (1..blocks.len()).rev() {
            sizes[immediate[number]] += sizes[number];
        }

        let mut tree = Self { parents: side_table(cfg.block_bound()), subtrees: side_table(cfg.block_bound()) };
        tree.subtrees[blocks[0]] = 0..sizes[0];
        let mut next_free = vec![1; blocks.len()];
        // With siblings in reverse postorder, the preorder of the tree has each forward edge point forwards too.
        for number in cfg.reverse_postorder()[1..].iter().map(|&block| cfg.preorder_number(block)) {
            let start = next_free[immediate[number]];
            next_free[immediate[number]] += sizes[number];
            next_free[number] = start + 1;
            tree.subtrees[blocks[number]] = start..start + sizes[number];
            tree.parents[blocks[number]] = Some(blocks[immediate[number]]);
        }
        tree
    }

    /// `None` for the entry and for unreachable blocks.
    pub fn immediate(&self, block: BlockId) -> Option<BlockId> {
        self.parents[block]
    }

    /// The numbers of the block and of all that it dominates, in a preorder of the tree.
    pub fn subtree(&self, block: BlockId) -> Range<u32> {
        self.subtrees[block].clone()
    }

    /// A reachable block dominates itself. An unreachable one neither dominates nor is dominated.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        !self.subtrees[below].is_empty() && self.subtrees[above].contains(&self.subtrees[below].start)
    }
}

/// By preorder number.
fn immediate_dominators(cfg: &Cfg) -> Vec<usize> {
    let blocks = cfg.preorder();
    let parent = |&block| cfg.search_parent(block).map_or(0, |parent| cfg.preorder_number(parent));
    let mut immediate: Vec<usize> = blocks.iter().map(parent).collect();
    let mut forest = Forest { ancestors: immediate.clone(), least: (0..blocks.len()).collect(), path: Vec::new() };

    let mut semi = vec![0; blocks.len()];
    for number in (1..blocks.len()).rev() {
        let candidates = cfg.predecessors(blocks[number]).iter();
        semi[number] =
            candidates.map(|&from| forest.least_above(cfg.preorder_number(from), number)).fold(number, usize::min);
        forest.least[number] = semi[number];
    }
    for number in 1..blocks.len() {
        while immediate[number] > semi[number] {
            immediate[number] = immediate[immediate[number]];
        }
    }
    immediate
}

/// The part of the search tree whose semidominators are known, with compressed paths.
struct Forest {
    ancestors: Vec<usize>,
    least: Vec<usize>,
    path: Vec<usize>,
}

impl Forest {
    /// The least semidominator on the path up from `node` through the nodes numbered above `bound`.
    fn least_above(&mut self, node: usize, bound: usize) -> usize {
        let mut top = node;
        while self.ancestors[top] > bound {
            self.path.push(top);
            top = self.ancestors[top];
        }
        while let Some(below) = self.path.pop() {
            self.least[below] = self.least[below].min(self.least[top]);
            self.ancestors[below] = self.ancestors[top];
            top = below;
        }
        self.least[node]
    }
}
