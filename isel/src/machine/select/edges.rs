//! The machine function's blocks and edges, laid down before any instruction is selected.
//!
//! Phis become block parameters, which only a plain jump can pass, and the register allocator needs a place for the
//! moves of every edge. So an edge out of a branch gets a block of its own if its target has phis or other predecessors.

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use ir::analysis::{Cfg, Dominators, Frequencies, Loops, Probabilities};
use ir::{BlockId, Function, Op, Value, side_table};
use smallvec::SmallVec;

use crate::machine::{Block, Framing, Label, MachineFunction};

/// A block is cold if it runs at most this often for each run of its loop's header, or of the entry.
const COLD_SHARE: f32 = 1.0 / 500.0;

#[derive(Clone, Copy)]
pub(super) enum Origin {
    Block(BlockId),
    Edge { from: BlockId, to: BlockId },
}

#[derive(Default)]
pub(super) struct Edges {
    origins: PrimaryMap<Label, Origin>,
    phi_args: SecondaryMap<Label, SmallVec<[Value; 4]>>,
}

/// An edge that gets a block.
#[derive(Clone, Copy)]
struct Split {
    from: BlockId,
    /// Which of the distinct successors it leads to.
    successor: usize,
    frequency: f32,
}

impl Edges {
    pub(super) fn new<E>(
        func: &Function,
        cfg: &Cfg,
        loops: &Loops,
        dominators: Option<Dominators>,
        machine: &mut MachineFunction<E>,
    ) -> Self {
        let probabilities = Probabilities::new(func, cfg, loops);
        let frequencies = Frequencies::new(cfg, loops, &probabilities);
        // About half as many edges get a block of their own.
        machine.blocks.reserve(func.block_bound() * 3 / 2);
        let mut skeleton = Skeleton {
            cfg,
            loops,
            machine,
            edges: Self::default(),
            labels: side_table(func.block_bound()),
            splits: Vec::new(),
        };

        // An edge's block follows its source, unless that would put it in a loop that the edge leaves.
        let mut loop_exits = SecondaryMap::<BlockId, Vec<Split>>::new();
        for &block in loops.order() {
            std::mem::take(&mut loop_exits[block]).into_iter().for_each(|split| skeleton.add_edge(split));
            skeleton.add_block(block, frequencies.of(block));
            if func.op(func.terminator(block)) == Op::Jump {
                continue;
            }
            for (successor, (to, probability)) in probabilities.edges(cfg, block).enumerate() {
                let split = Split { from: block, successor, frequency: frequencies.of(block) * probability };
                if cfg.predecessors(to).len() == 1 && func.phis(to).next().is_none() {
                    continue;
                } else if loops.leaves(block, to) && skeleton.labels[to].is_none() {
                    loop_exits[to].push(split);
                } else {
                    skeleton.add_edge(split);
                }
            }
        }
        skeleton.connect();
        dominators.inspect(|dominators| skeleton.note_dominators(dominators));
        skeleton.distribute_phis(func);
        skeleton.point_labels(func);
        skeleton.edges
    }

    pub(super) fn origin(&self, label: Label) -> Origin {
        self.origins[label]
    }

    /// The IR block that control gets to through `label`.
    pub(super) fn destination(&self, label: Label) -> BlockId {
        let (Origin::Block(block) | Origin::Edge { to: block, .. }) = self.origins[label];
        block
    }

    /// What the jump at the end of `label` passes.
    pub(super) fn phi_args(&self, label: Label) -> &[Value] {
        &self.phi_args[label]
    }
}

struct Skeleton<'a, E: 'static> {
    cfg: &'a Cfg,
    loops: &'a Loops,
    machine: &'a mut MachineFunction<E>,
    edges: Edges,
    labels: SecondaryMap<BlockId, Option<Label>>,
    splits: Vec<(Label, Split)>,
}

impl<E> Skeleton<'_, E> {
    fn label(&self, block: BlockId) -> Label {
        self.labels[block].expect("the block is reachable")
    }

    fn add_block(&mut self, block: BlockId, frequency: f32) {
        self.labels[block] = Some(self.machine.blocks.next_key());
        self.add(Origin::Block(block), self.loops.header_of(block), frequency);
    }

    fn add_edge(&mut self, split: Split) {
        let (from, to) = (split.from, self.cfg.successors(split.from)[split.successor]);
        let header = match () {
            _ if !self.loops.leaves(from, to) => self.loops.header_of(from),
            _ if self.loops.is_header(to) && !self.loops.contains(to, from) => self.loops.parent(to),
            _ => self.loops.header_of(to),
        };
        self.splits.push((self.machine.blocks.next_key(), split));
        self.add(Origin::Edge { from, to }, header, split.frequency);
    }

    fn add(&mut self, origin: Origin, header: Option<BlockId>, frequency: f32) {
        let region = header.and_then(|header| self.labels[header]).unwrap_or(Label::new(0));
        let is_cold = self.machine.blocks.get(region).is_some_and(|head| frequency <= head.frequency * COLD_SHARE);
        let (params, insts, successors, args, live_flags) = Default::default();
        let (dominator, framing) = (Label::new(0), Framing::Within);
        self.machine.blocks.push(Block {
            params,
            insts,
            successors,
            args,
            live_flags,
            frequency,
            is_cold,
            region,
            dominator,
            framing,
        });
        self.edges.origins.push(origin);
    }

    fn connect(&mut self) {
        for (label, &origin) in &self.edges.origins {
            self.machine.blocks[label].successors = match origin {
                Origin::Block(block) => self.cfg.successors(block).iter().map(|&next| self.label(next)).collect(),
                Origin::Edge { to, .. } => smallvec::smallvec![self.label(to)],
            };
        }
        for &(label, split) in &self.splits {
            let source = self.label(split.from);
            self.machine.blocks[source].successors[split.successor] = label;
        }
    }

    fn note_dominators(&mut self, dominators: &Dominators) {
        for (label, &origin) in self.edges.origins.iter().skip(1) {
            self.machine.blocks[label].dominator = self.label(match origin {
                Origin::Block(block) => dominators.immediate(block).expect("it is not the entry"),
                Origin::Edge { from, .. } => from,
            });
        }
    }

    /// Hands each phi operand to the jump that passes it, without searching a phi for a predecessor.
    fn distribute_phis(&mut self, func: &Function) {
        let mut jumps = side_table::<BlockId, SmallVec<[(BlockId, Label); 2]>>(func.block_bound());
        for (label, &origin) in &self.edges.origins {
            match origin {
                Origin::Edge { from, to } => jumps[to].push((from, label)),
                Origin::Block(from) if func.op(func.terminator(from)) == Op::Jump => {
                    jumps[func.successors(from)[0]].push((from, label));
                }
                Origin::Block(_) => {}
            }
        }
        let mut jump_from = SecondaryMap::with_default(self.machine.entry());
        for (block, jumps) in jumps.iter().filter(|(_, jumps)| !jumps.is_empty()) {
            jumps.iter().for_each(|&(from, label)| jump_from[from] = label);
            for (from, value) in func.phis(block).flat_map(|phi| func.incoming(phi)) {
                self.edges.phi_args[jump_from[from]].push(value);
            }
        }
    }

    /// A `blockaddress` names the edge from the `indirectbr`, so that the edge's moves run.
    fn point_labels(&mut self, func: &Function) {
        if func.labels.is_empty() {
            return;
        }
        let mut entries = self.labels.clone();
        for &(label, split) in &self.splits {
            if func.op(func.terminator(split.from)) == Op::IndirectBr {
                entries[self.edges.destination(label)] = Some(label);
            }
        }
        let entry = self.machine.entry();
        self.machine.labels = func.labels.iter().map(|&(id, block)| (id, entries[block].unwrap_or(entry))).collect();
    }
}
