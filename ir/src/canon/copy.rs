//! Copies instructions, within a function or from another one, and folds them on the way.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::{Cfg, Dominators};
use crate::edges::only_target;
use crate::{BlockId, Builder, Constant, Function, InstId, InstSpec, Op, Position, Type, Value, ValueList, fold};

pub(super) struct Copier<'s> {
    /// `None` for copies within a function, where a value without a copy stands for itself.
    source: Option<&'s Function>,
    pub values: FxHashMap<Value, Value>,
}

impl<'s> Copier<'s> {
    pub fn new(source: Option<&'s Function>) -> Self {
        Self { source, values: FxHashMap::default() }
    }

    pub fn value(&mut self, func: &mut Function, value: Value) -> Value {
        let source = match (self.values.get(&value), self.source) {
            (Some(&copy), _) => return copy,
            (None, None) => return value,
            (None, Some(source)) => source,
        };
        let constant = match source.as_constant(value).expect("a definition is copied before its uses") {
            Constant::Vector(lanes) => Constant::Vector(lanes.iter().map(|&lane| self.value(func, lane)).collect()),
            scalar => scalar.clone(),
        };
        let copy = func.constant(source.ty(value), constant);
        self.values.insert(value, copy);
        copy
    }

    /// Gives the copy, unless it has folded away. A phi or a terminator still names the old blocks.
    pub fn inst(&mut self, func: &mut Function, inst: InstId, at: Position) -> Option<InstId> {
        let from = self.source.unwrap_or(func);
        let (op, flags, loc, results) = (from.op(inst), from.flags(inst), from.loc(inst), from.results(inst));
        let types: SmallVec<[Type; 2]> = results.clone().map(|result| from.ty(result)).collect();
        let (mut args, targets) =
            (ValueList::from(from.args(inst)), SmallVec::<[BlockId; 2]>::from(from.targets(inst)));
        args.iter_mut().for_each(|arg| *arg = self.value(func, *arg));

        let mut build = Builder::at_end(func, func.entry(), loc).folding();
        build.position = at;
        if let Some(values) = fold::simplify(&mut build, op, &args, &types) {
            self.values.extend(results.zip(values));
            return None;
        }
        let op = self.own_op(func, op);
        let copy = func.insert(at, InstSpec { op, flags, args: &args, results: &types, targets: &targets, loc });
        self.values.extend(results.zip(func.results(copy)));
        self.copy_notes(func, inst, copy);
        Some(copy)
    }

    fn own_op(&self, func: &mut Function, op: Op) -> Op {
        let from = self.source.unwrap_or(func);
        match op {
            Op::Call(call) | Op::Invoke(call) => {
                let site = from.calls[call].clone();
                (if op.is_terminator() { Op::Invoke } else { Op::Call })(func.calls.push(site))
            }
            Op::InlineAsm(asm) => {
                let asm = from.asms[asm].clone();
                Op::InlineAsm(func.asms.push(asm))
            }
            _ => op,
        }
    }

    fn copy_notes(&self, func: &mut Function, inst: InstId, copy: InstId) {
        let from = self.source.unwrap_or(func);
        let name = from.results(inst).next().and_then(|result| from.notes.value_names.get(&result).cloned());
        let (weights, range) = (from.notes.branch_weights.get(&inst).cloned(), from.notes.ranges.get(&inst).cloned());
        if from.notes.unpredictable.contains(&inst) {
            func.notes.unpredictable.insert(copy);
        }
        name.map(|name| func.notes.value_names.insert(func.result(copy), name));
        weights.map(|weights| func.notes.branch_weights.insert(copy, weights));
        range.map(|range| func.notes.ranges.insert(copy, range));
    }
}

/// The order in which a body's blocks are copied.
pub(super) struct Outline {
    pub cfg: Cfg,
    /// Whether a block that no earlier one reaches is surely dead: the graph is reducible, and has no labels.
    may_prune: bool,
}

impl Outline {
    pub fn new(func: &Function) -> Self {
        let cfg = Cfg::new(func);
        let dominators = Dominators::new(&cfg);
        let is_natural = |&block: &BlockId| {
            let mut latches = cfg.predecessors(block).iter().filter(|&&from| cfg.is_search_ancestor(block, from));
            latches.all(|&latch| dominators.dominates(block, latch))
        };
        Self { may_prune: func.labels.is_empty() && cfg.preorder().iter().all(is_natural), cfg }
    }
}

/// A copy of another function's body, without the branches that its arguments decide.
pub(super) struct BodyCopy<'s> {
    source: &'s Function,
    outline: &'s Outline,
    copier: Copier<'s>,
    /// For each block that is reached, its copy and the blocks that have reached it.
    blocks: FxHashMap<BlockId, (BlockId, SmallVec<[BlockId; 2]>)>,
    unfilled: Vec<(InstId, InstId)>,
}

impl<'s> BodyCopy<'s> {
    pub fn new(source: &'s Function, outline: &'s Outline, args: &[Value]) -> Self {
        let mut copier = Copier::new(Some(source));
        copier.values.extend(source.params().zip(args.iter().copied()));
        Self { source, outline, copier, blocks: FxHashMap::default(), unfilled: Vec::new() }
    }

    /// Starts at the end of `start`, and shows `visit` each new instruction but the phis. If that says `false`, the
    /// copy is left unfinished and there is no result.
    pub fn build(
        mut self,
        func: &mut Function,
        start: BlockId,
        mut visit: impl FnMut(&Function, InstId) -> bool,
    ) -> Option<()> {
        let source = self.source;
        self.blocks.insert(source.entry(), (start, SmallVec::new()));
        for &block in self.outline.cfg.reverse_postorder() {
            let Some(&(home, _)) = self.blocks.get(&block) else { continue };
            for inst in source.insts(block) {
                let copy = match source.op(inst) {
                    Op::Phi => self.phi(func, inst, home),
                    op if op.is_terminator() => Some(self.terminator(func, inst, home)),
                    _ => self.copier.inst(func, inst, Position::End(home)),
                };
                copy.is_none_or(|copy| visit(func, copy)).then_some(())?;
            }
        }
        self.blocks.values_mut().for_each(|(_, reached_by)| reached_by.sort_unstable());
        for (phi, copy) in std::mem::take(&mut self.unfilled) {
            let reached_by = &self.blocks[&source.block_of(phi)].1;
            let live = source.incoming(phi).filter(|(from, _)| reached_by.binary_search(from).is_ok());
            let incoming: Vec<_> =
                live.map(|(from, value)| (self.blocks[&from].0, self.copier.value(func, value))).collect();
            func.set_incoming(copy, incoming);
        }
        func.labels.extend(source.labels.iter().map(|(label, block)| (*label, self.blocks[block].0)));
        Some(())
    }

    fn phi(&mut self, func: &mut Function, phi: InstId, home: BlockId) -> Option<InstId> {
        let (source, cfg) = (self.source, &self.outline.cfg);
        let (block, result) = (source.block_of(phi), source.result(phi));
        let value = match self.blocks[&block].1[..] {
            [only] if !cfg.closes_cycle(block) => {
                let (_, value) = source.incoming(phi).find(|&(from, _)| from == only).expect("it has each predecessor");
                self.copier.value(func, value)
            }
            _ => {
                let copy = Builder::at_end(func, home, source.loc(phi)).phi(source.ty(result), &[]);
                self.copier.copy_notes(func, phi, copy);
                self.unfilled.push((phi, copy));
                func.result(copy)
            }
        };
        self.copier.values.insert(result, value);
        None
    }

    fn terminator(&mut self, func: &mut Function, inst: InstId, home: BlockId) -> InstId {
        let mut copy = self.copier.inst(func, inst, Position::End(home)).expect("no terminator folds");
        if let Some(target) = only_target(func, copy).filter(|_| self.outline.may_prune) {
            let loc = func.loc(copy);
            crate::edges::remove_terminator(func, copy);
            copy = Builder::at_end(func, home, loc).jump(target);
        }
        let from = self.source.block_of(inst);
        for index in 0..func.targets(copy).len() {
            let target = func.targets(copy)[index];
            let (new, reached_by) = self.blocks.entry(target).or_insert_with(|| {
                let new = func.add_block();
                func.notes
                    .block_names
                    .extend(self.source.notes.block_names.get(&target).map(|name| (new, name.clone())));
                (new, SmallVec::new())
            });
            if reached_by.last() != Some(&from) {
                reached_by.push(from);
            }
            func.targets_mut(copy)[index] = *new;
        }
        copy
    }
}

/// Rebuilds a function without the room that removed instructions take, since every later table is sized by it.
pub(super) fn compact(subject: &mut super::Subject) {
    let old = &*subject.func;
    let mut new = Function::new(old.id, old.signature.clone());
    new.personality = old.personality;
    let (params, entry): (ValueList, _) = (new.params().collect(), new.entry());
    let names = params.iter().filter_map(|param| Some((*param, old.notes.value_names.get(param)?.clone())));
    new.notes.value_names.extend(names);
    new.notes.block_names.extend(old.notes.block_names.get(&entry).map(|name| (entry, name.clone())));
    BodyCopy::new(old, &Outline::new(old), &params).build(&mut new, entry, |_, _| true);
    new.notes.origins = subject.func.notes.origins.take();
    *subject.func = new;
    subject.forget_control_flow();
}
