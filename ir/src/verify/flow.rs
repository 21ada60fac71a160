//! Control flow and SSA form: the make-up of blocks, phis against predecessors, and definitions before uses.

use cranelift_entity::EntityRef;

use super::Verifier;
use crate::analysis::{Cfg, Dominators};
use crate::{BlockId, Diagnostic, InstId, Op, Result};

impl Verifier<'_> {
    /// What the control-flow graph needs to exist.
    pub(super) fn check_blocks(&self) -> Result<()> {
        let func = self.func;
        let loc = self.module.globals[func.id].loc;
        for block in func.blocks() {
            let last = func.last_inst(block).ok_or_else(|| Diagnostic::new(loc, "a block is empty"))?;
            self.require(func.op(last).is_terminator(), last, "a block must end in a terminator")?;
            for (index, &target) in func.targets(last).iter().enumerate() {
                self.require(func.has_block(target), last, "the target block does not exist")?;
                self.require(target != func.entry(), last, "nothing may branch to the entry block")?;
                let unwinds = index == 1 && matches!(func.op(last), Op::Invoke(_));
                if unwinds || func.personality.is_some() {
                    let first = func.insts(target).map(|inst| func.op(inst)).find(|&op| op != Op::Phi);
                    let lands = matches!(first, Some(Op::LandingPad { .. }));
                    self.require(unwinds == lands, last, "an unwind edge, and no other, must lead to a 'landingpad'")?;
                }
            }
        }
        match func.labels.iter().find(|&&(_, block)| block == func.entry() || !func.has_block(block)) {
            Some(&(label, _)) => Err(Diagnostic::new(
                self.module.globals[label].loc,
                "the entry block, or a removed one, has no address",
            )),
            None => Ok(()),
        }
    }

    pub(super) fn check_instructions(&self) -> Result<()> {
        let func = self.func;
        let mut flow = Flow::new(self);
        for block in func.blocks() {
            let mut is_at_top = true;
            for inst in func.insts(block) {
                let op = func.op(inst);
                self.check_instruction(inst)?;
                match op {
                    Op::Phi => {
                        self.require(is_at_top, inst, "phis must come first in their block")?;
                        flow.check_phi(inst, block)?;
                    }
                    Op::LandingPad { .. } if !is_at_top || block == func.entry() => {
                        self.require(false, inst, "a 'landingpad' must come first in a block that is unwound to")?;
                    }
                    _ => flow.check_operands(inst, block)?,
                }
                if op.is_terminator() {
                    self.require(func.next_inst(inst).is_none(), inst, "a terminator must come last in its block")?;
                }
                is_at_top &= op == Op::Phi;
                flow.is_visited[inst.index()] = true;
            }
        }
        func.invokes().try_for_each(|invoke| {
            let normal = func.targets(invoke)[0];
            let is_own = flow.cfg.predecessors(normal).len() <= 1 && func.phis(normal).next().is_none();
            self.require(is_own, invoke, "the normal target of an 'invoke' must have no other predecessor and no phi")
        })
    }
}

const NOT_DOMINATED: &str = "an operand is not defined on every path to this instruction";

struct Flow<'v, 'a> {
    verifier: &'v Verifier<'a>,
    cfg: Cfg,
    dominators: Dominators,
    /// Each edge as its target and its source, sorted. Unlike the graph, it has those from unreachable blocks.
    /// It is filled when the first phi is met.
    edges: Vec<(BlockId, BlockId)>,
    /// For each block, the last phi that was expected to name it and has not yet.
    awaited_by: Vec<Option<InstId>>,
    is_visited: Vec<bool>,
}

impl<'v, 'a> Flow<'v, 'a> {
    fn new(verifier: &'v Verifier<'a>) -> Self {
        let cfg = Cfg::new(verifier.func);
        let dominators = Dominators::new(&cfg);
        let is_visited = vec![false; verifier.func.inst_bound()];
        Self { verifier, cfg, dominators, edges: Vec::new(), awaited_by: Vec::new(), is_visited }
    }

    #[inline]
    fn check_operands(&self, inst: InstId, block: BlockId) -> Result<()> {
        let func = self.verifier.func;
        let is_available = |def: InstId| match func.block_of(def) {
            home if home == block => self.is_visited[def.index()],
            _ => self.reaches(def, block),
        };
        let holds = func.args(inst).iter().filter_map(|&arg| func.def_inst(arg)).all(is_available);
        self.verifier.require(holds || !self.cfg.is_reachable(block), inst, NOT_DOMINATED)
    }

    fn check_phi(&mut self, phi: InstId, block: BlockId) -> Result<()> {
        let (verifier, func) = (self.verifier, self.verifier.func);
        if self.awaited_by.is_empty() {
            self.list_edges();
        }
        verifier.require(block != func.entry(), phi, "the entry block cannot have a phi")?;
        let first = self.edges.partition_point(|edge| edge.0 < block);
        let mut predecessor_count = 0;
        for &(_, from) in self.edges[first..].iter().take_while(|edge| edge.0 == block) {
            self.awaited_by[from.index()] = Some(phi);
            predecessor_count += 1;
        }

        for (from, value) in func.incoming(phi) {
            let is_awaited = self.awaited_by.get_mut(from.index()).and_then(Option::take) == Some(phi);
            verifier.require(is_awaited, phi, "this phi names a block that is no predecessor, or names one twice")?;
            let Some(def) = func.def_inst(value).filter(|_| self.cfg.is_reachable(from)) else { continue };
            verifier.require(self.reaches(def, from), phi, NOT_DOMINATED)?;
        }
        verifier.require(func.args(phi).len() == predecessor_count, phi, "this phi lacks a value for a predecessor")
    }

    fn list_edges(&mut self) {
        let func = self.verifier.func;
        self.edges.extend(func.blocks().flat_map(|from| func.successors(from).iter().map(move |&to| (to, from))));
        self.edges.sort_unstable();
        self.edges.dedup();
        self.awaited_by.resize(func.block_bound(), None);
    }

    /// Whether the results of `def` exist at the end of `block` on every path.
    #[inline]
    fn reaches(&self, def: InstId, block: BlockId) -> bool {
        self.dominators.dominates(self.verifier.func.home_of_results(def), block)
    }
}
