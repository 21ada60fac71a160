//! The loop nest, after Havlak ("Nesting of Reducible and Irreducible Loops", 1997).
//!
//! A loop is named by its header. An irreducible loop's header is the entry that the depth-first search took.

use std::ops::Range;

use cranelift_entity::SecondaryMap;

use super::Cfg;
use crate::{BlockId, side_table};

pub struct Loops {
    nodes: SecondaryMap<BlockId, Node>,
    order: Vec<BlockId>,
}

#[derive(Clone, Default)]
struct Node {
    /// The header of the innermost loop around the block; for a header, the loop around its own.
    parent: Option<BlockId>,
    is_header: bool,
    depth: u32,
    /// Where the block stands in the order; for a header, where its whole loop does.
    span: Range<u32>,
}

impl Loops {
    pub fn new(cfg: &Cfg) -> Self {
        let mut loops = Self { nodes: side_table(cfg.block_bound()), order: cfg.reverse_postorder().to_vec() };
        let mut outermost = SecondaryMap::new();
        for &block in cfg.preorder().iter().rev() {
            loops.collect_body(cfg, block, &mut outermost);
        }
        loops.arrange(cfg);
        loops
    }

    /// Reverse postorder, but with each loop in one piece. A block still comes after its dominators.
    pub fn order(&self) -> &[BlockId] {
        &self.order
    }

    pub fn is_header(&self, block: BlockId) -> bool {
        self.nodes[block].is_header
    }

    /// The innermost loop that holds the block.
    pub fn header_of(&self, block: BlockId) -> Option<BlockId> {
        if self.is_header(block) { Some(block) } else { self.nodes[block].parent }
    }

    /// The loop around a loop.
    pub fn parent(&self, header: BlockId) -> Option<BlockId> {
        self.nodes[header].parent
    }

    /// How many loops hold the block.
    pub fn depth(&self, block: BlockId) -> u32 {
        self.nodes[block].depth
    }

    /// A loop's blocks, inner loops' included, the header first.
    pub fn body(&self, header: BlockId) -> &[BlockId] {
        let span = &self.nodes[header].span;
        &self.order[span.start as usize..span.end as usize]
    }

    pub fn contains(&self, header: BlockId, block: BlockId) -> bool {
        self.nodes[header].span.contains(&self.nodes[block].span.start)
    }

    /// Whether `to` lies outside the innermost loop of `from`.
    pub fn leaves(&self, from: BlockId, to: BlockId) -> bool {
        self.header_of(from).is_some_and(|header| !self.contains(header, to))
    }

    pub fn is_back_edge(&self, from: BlockId, to: BlockId) -> bool {
        self.is_header(to) && self.contains(to, from)
    }

    /// Walks back from the edges that return to `header`. Inner loops are done, and count as their headers.
    fn collect_body(&mut self, cfg: &Cfg, header: BlockId, outermost: &mut SecondaryMap<BlockId, Option<BlockId>>) {
        let inside =
            |block| cfg.predecessors(block).iter().copied().filter(|&from| cfg.is_search_ancestor(header, from));
        let mut pending: Vec<_> = inside(header).collect();
        let mut size = 1;
        self.nodes[header].is_header = !pending.is_empty();
        while let Some(block) = pending.pop() {
            let member = find_outermost(outermost, block);
            if member != header {
                (outermost[member], self.nodes[member].parent) = (Some(header), Some(header));
                size += self.nodes[member].span.end;
                pending.extend(inside(member));
            }
        }
        self.nodes[header].span = 0..size;
    }

    /// Each span has its length already; this gives it the next free place in its loop.
    fn arrange(&mut self, cfg: &Cfg) {
        let mut next_in_loop = SecondaryMap::<BlockId, u32>::new();
        let mut next_outside = 0;
        for &block in cfg.reverse_postorder() {
            let parent = self.nodes[block].parent;
            let depth = parent.map_or(0, |parent| self.depth(parent));
            let next = parent.map_or(&mut next_outside, |parent| &mut next_in_loop[parent]);
            let node = &mut self.nodes[block];
            node.span = *next..*next + node.span.end;
            node.depth = depth + u32::from(node.is_header);
            *next = node.span.end;
            next_in_loop[block] = node.span.start + 1;
            self.order[node.span.start as usize] = block;
        }
    }
}

/// The header of the outermost loop found so far around `block`, or the block itself. Halves the path to it.
fn find_outermost(outermost: &mut SecondaryMap<BlockId, Option<BlockId>>, mut block: BlockId) -> BlockId {
    while let Some(outer) = outermost[block] {
        outermost[block] = outermost[outer].or(Some(outer));
        block = outermost[outer].unwrap_or(outer);
    }
    block
}
