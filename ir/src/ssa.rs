//! Turns a variable with several definitions into SSA values.
//!
//! Phis belong in the iterated dominance frontier of the definitions (Cytron et al., "Efficiently Computing Static
//! Single Assignment Form and the Control Dependence Graph", 1991). One is built only when a use reaches it, so none
//! is dead, and the work for a variable does not grow with the blocks that it is live through.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::analysis::{Cfg, Dominators, Frontiers};
use crate::{BlockId, Builder, Constant, Function, InstId, Op, Type, Value};

/// How many blocks above a use are searched before the frontiers are.
const NEARBY: usize = 8;
/// How many edges are followed to find where a variable is live.
const MAX_LIVE_EDGES: usize = 128;

/// Serves one variable after another, as long as no edge changes. Every block must be reachable.
pub struct Ssa<'a> {
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    /// `None` until a search needs them.
    frontiers: Option<Frontiers>,
    ty: Type,
    sites: SecondaryMap<BlockId, Site>,
    /// The blocks that define the variable, or need a phi for it.
    marked: Vec<BlockId>,
    /// The blocks at whose start the variable will be asked for. Empty if they were not announced.
    wanted: Vec<BlockId>,
    /// From each of these numbers of the dominator tree's preorder on, the nearest marked block above. Empty until a
    /// search needs it.
    nearest: Vec<(u32, Option<BlockId>)>,
    unfilled: Vec<InstId>,
}

#[derive(Clone, Copy, Default)]
struct Site {
    last: Option<Definition>,
    needs_phi: bool,
    phi: Option<Value>,
}

#[derive(Clone, Copy)]
pub enum Definition {
    Value(Value),
    /// Whatever this store's operand is by the time it is asked for.
    Store(InstId),
}

impl Definition {
    pub fn value(self, func: &Function) -> Value {
        match self {
            Self::Value(value) => value,
            Self::Store(store) => func.args(store)[0],
        }
    }
}

impl<'a> Ssa<'a> {
    pub fn new(cfg: &'a Cfg, dominators: &'a Dominators) -> Self {
        let (frontiers, sites, marked, wanted, nearest, unfilled) = Default::default();
        Self { cfg, dominators, frontiers, ty: Type::I1, sites, marked, wanted, nearest, unfilled }
    }

    /// Starts a variable, which is `undef` at the entry.
    pub fn start(&mut self, ty: Type) {
        self.marked.drain(..).for_each(|block| self.sites[block] = Site::default());
        self.wanted.clear();
        self.nearest.clear();
        self.ty = ty;
    }

    /// Says what the variable holds at the end of a block. All definitions come before the first question.
    pub fn define(&mut self, block: BlockId, definition: Definition) {
        if self.sites[block].last.replace(definition).is_none() {
            self.marked.push(block);
        }
    }

    /// [`Self::at_start`] as the only question about the variable.
    pub fn only_at_start(&mut self, func: &mut Function, block: BlockId) -> Value {
        self.wanted.push(block);
        self.at_start(func, block)
    }

    pub fn at_start(&mut self, func: &mut Function, block: BlockId) -> Value {
        if let &[only] = self.cfg.predecessors(block) {
            return self.at_end(func, only);
        }
        self.place_phis();
        let value = match self.dominators.immediate(block) {
            _ if self.sites[block].needs_phi => self.phi(func, block),
            Some(above) => self.reaching_end(func, above),
            None => func.constant(self.ty, Constant::Undef),
        };
        self.fill_phis(func);
        value
    }

    pub fn at_end(&mut self, func: &mut Function, block: BlockId) -> Value {
        // Most uses are just below a definition, and then no phi needs to be placed.
        let sole = |&block: &BlockId| Some(self.cfg.predecessors(block)).filter(|all| all.len() == 1).map(|all| all[0]);
        if let Some(last) = std::iter::successors(Some(block), sole).take(NEARBY).find_map(|it| self.sites[it].last) {
            return last.value(func);
        }
        self.place_phis();
        let value = self.reaching_end(func, block);
        self.fill_phis(func);
        value
    }

    /// After an instruction has been copied into other blocks, gives each use of `original` outside its block the copy
    /// that reaches it. A use in a block of `copies` is taken to come before that copy, unless it is a phi's on an edge
    /// from there. The original may have gone with its block.
    pub fn repair(&mut self, func: &mut Function, original: Value, copies: &[(BlockId, Value)]) {
        let def = func.def_inst(original).expect("only an instruction is copied");
        let home = (!func.is_removed(def)).then(|| func.block_of(def));
        self.start(func.ty(original));
        home.into_iter().for_each(|home| self.define(home, Definition::Value(original)));
        copies.iter().for_each(|&(block, copy)| self.define(block, Definition::Value(copy)));
        let uses: SmallVec<[_; 8]> = func.uses(original).collect();
        self.wanted.extend(uses.iter().filter_map(|&at| match func.use_site(at) {
            (phi, index) if func.op(phi) == Op::Phi => {
                Some(func.targets(phi)[index]).filter(|&from| self.sites[from].last.is_none())
            }
            (user, _) => Some(func.block_of(user)).filter(|&block| Some(block) != home),
        }));
        for at in uses {
            let (user, index) = func.use_site(at);
            let value = match func.op(user) {
                Op::Phi => self.at_end(func, func.targets(user)[index]),
                _ if Some(func.block_of(user)) == home => continue,
                _ => self.at_start(func, func.block_of(user)),
            };
            func.set_use(at, value);
        }
    }

    /// The blocks at whose start the variable is live, if they are known and few. The iterated frontier of even a
    /// short-lived variable may reach to the end of the function, as it does in a switch whose cases fall through.
    fn live_blocks(&self) -> Option<FxHashSet<BlockId>> {
        let mut budget = MAX_LIVE_EDGES.checked_sub(self.wanted.len()).filter(|_| !self.wanted.is_empty())?;
        let (mut live, mut pending) = (FxHashSet::default(), self.wanted.clone());
        while let Some(block) = pending.pop() {
            if live.insert(block) {
                let predecessors = self.cfg.predecessors(block);
                budget = budget.checked_sub(predecessors.len())?;
                pending.extend(predecessors.iter().filter(|&&from| self.sites[from].last.is_none()));
            }
        }
        Some(live)
    }

    fn place_phis(&mut self) {
        if !self.nearest.is_empty() {
            return;
        }
        let live = self.live_blocks();
        let frontiers = self.frontiers.get_or_insert_with(|| Frontiers::new(self.cfg, self.dominators));
        let mut next = 0;
        while let Some(&block) = self.marked.get(next) {
            next += 1;
            frontiers.take(self.dominators.subtree(block), |join| {
                let (site, is_live) = (&mut self.sites[join], live.as_ref().is_none_or(|live| live.contains(&join)));
                if is_live && !std::mem::replace(&mut site.needs_phi, true) && site.last.is_none() {
                    self.marked.push(join);
                }
            });
        }
        frontiers.restore();

        let subtree = |block| self.dominators.subtree(block);
        self.marked.sort_unstable_by_key(|&block| subtree(block).start);
        self.nearest.push((0, None));
        let mut open = SmallVec::<[BlockId; 16]>::new();
        for block in self.marked.iter().copied().map(Some).chain([None]) {
            let start = block.map_or(u32::MAX, |block| subtree(block).start);
            while let Some(&closed) = open.last().filter(|&&above| subtree(above).end <= start) {
                open.pop();
                self.nearest.push((subtree(closed).end, open.last().copied()));
            }
            open.extend(block);
            self.nearest.push((start, block));
        }
    }

    fn reaching_end(&mut self, func: &mut Function, block: BlockId) -> Value {
        let number = self.dominators.subtree(block).start;
        let (_, nearest) = self.nearest[self.nearest.partition_point(|&(start, _)| start <= number) - 1];
        let Some(nearest) = nearest else { return func.constant(self.ty, Constant::Undef) };
        match self.sites[nearest].last {
            Some(last) => last.value(func),
            None => self.phi(func, nearest),
        }
    }

    fn phi(&mut self, func: &mut Function, block: BlockId) -> Value {
        *self.sites[block].phi.get_or_insert_with(|| {
            let first = func.first_inst(block).expect("a block ends in a terminator");
            let phi = Builder::before(func, first).phi(self.ty, &[]);
            self.unfilled.push(phi);
            func.result(phi)
        })
    }

    fn fill_phis(&mut self, func: &mut Function) {
        while let Some(phi) = self.unfilled.pop() {
            let predecessors = self.cfg.predecessors(func.block_of(phi)).iter();
            let incoming: SmallVec<[_; 4]> = predecessors.map(|&from| (from, self.reaching_end(func, from))).collect();
            func.set_incoming(phi, incoming);
        }
    }
}
