//! The control-flow graph of the blocks that the entry reaches, with repeated edges merged.

use std::ops::Range;

use cranelift_entity::SecondaryMap;

use crate::{BlockId, Function, side_table};

pub struct Cfg {
    nodes: SecondaryMap<BlockId, Node>,
    edges: Vec<BlockId>,
    preorder: Vec<BlockId>,
    reverse_postorder: Vec<BlockId>,
}

#[derive(Clone, Default)]
struct Node {
    successors: Range<u32>,
    predecessors: Range<u32>,
    /// The preorder numbers of the block and of its descendants in the depth-first tree. Empty if it is unreachable.
    subtree: Range<u32>,
    parent: Option<BlockId>,
    /// The last block that listed this one as a successor.
    listed_by: Option<BlockId>,
}

impl Cfg {
    pub fn new(func: &Function) -> Self {
        let mut cfg = Self {
            nodes: side_table(func.block_bound()),
            edges: Vec::with_capacity(4 * func.block_bound()),
            preorder: Vec::with_capacity(func.block_bound()),
            reverse_postorder: Vec::with_capacity(func.block_bound()),
        };
        cfg.search(func);
        cfg.list_predecessors();
        cfg
    }

    /// One more than the highest block number, for sizing tables.
    pub fn block_bound(&self) -> usize {
        self.nodes.keys().len()
    }

    /// Distinct, in the order of the terminator's targets.
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        self.slice(&self.nodes[block].successors)
    }

    /// Distinct and reachable, in reverse postorder.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        self.slice(&self.nodes[block].predecessors)
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        !self.nodes[block].subtree.is_empty()
    }

    /// A block comes after its dominators, and a terminator's first target comes before its others where it can.
    pub fn reverse_postorder(&self) -> &[BlockId] {
        &self.reverse_postorder
    }

    pub fn preorder(&self) -> &[BlockId] {
        &self.preorder
    }

    pub fn preorder_number(&self, block: BlockId) -> usize {
        self.nodes[block].subtree.start as usize
    }

    /// The block from which the depth-first search came to this one.
    pub fn search_parent(&self, block: BlockId) -> Option<BlockId> {
        self.nodes[block].parent
    }

    /// Whether the search came to `block` through `ancestor`, or they are the same. An edge to an ancestor closes a loop.
    pub fn is_search_ancestor(&self, ancestor: BlockId, block: BlockId) -> bool {
        self.nodes[ancestor].subtree.contains(&self.nodes[block].subtree.start)
    }

    /// Whether an edge comes back to the block from one that the search reached through it.
    pub fn closes_cycle(&self, block: BlockId) -> bool {
        self.predecessors(block).iter().any(|&from| self.is_search_ancestor(block, from))
    }

    pub fn has_cycle(&self) -> bool {
        self.preorder.iter().any(|&block| self.closes_cycle(block))
    }

    fn slice(&self, range: &Range<u32>) -> &[BlockId] {
        &self.edges[range.start as usize..range.end as usize]
    }

    fn search(&mut self, func: &Function) {
        let mut path = Vec::with_capacity(func.block_bound());
        path.push((func.entry(), self.discover(func, func.entry(), None)));
        while let Some((block, unvisited)) = path.last_mut() {
            let block = *block;
            match unvisited.next_back().map(|edge| self.edges[edge as usize]) {
                Some(next) if self.is_reachable(next) => {}
                Some(next) => path.push((next, self.discover(func, next, Some(block)))),
                None => {
                    self.nodes[block].subtree.end = self.preorder.len() as u32;
                    self.reverse_postorder.push(block);
                    path.pop();
                }
            }
        }
        self.reverse_postorder.reverse();
    }

    fn discover(&mut self, func: &Function, block: BlockId, parent: Option<BlockId>) -> Range<u32> {
        let first = self.edges.len() as u32;
        for &successor in func.successors(block) {
            if self.nodes[successor].listed_by.replace(block) != Some(block) {
                self.nodes[successor].predecessors.end += 1;
                self.edges.push(successor);
            }
        }
        let number = self.preorder.len() as u32;
        self.preorder.push(block);
        let node = &mut self.nodes[block];
        (node.subtree, node.parent, node.successors) = (number..number + 1, parent, first..self.edges.len() as u32);
        node.successors.clone()
    }

    /// The search left each block's number of predecessors in the end of its range.
    fn list_predecessors(&mut self) {
        let mut next = self.edges.len() as u32;
        self.edges.extend_from_within(..);
        for &block in &self.reverse_postorder {
            next += std::mem::replace(&mut self.nodes[block].predecessors, next..next).end;
        }
        for &block in &self.reverse_postorder {
            for edge in self.nodes[block].successors.clone() {
                let filled = &mut self.nodes[self.edges[edge as usize]].predecessors.end;
                self.edges[*filled as usize] = block;
                *filled += 1;
            }
        }
    }
}
