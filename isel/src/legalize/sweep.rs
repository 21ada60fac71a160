//! The walk over a function that finds illegal instructions, and the choice of a rewrite for each.

use std::ops::{Deref, DerefMut};

use cranelift_entity::{EntityRef, EntitySet};
use ir::analysis::Cfg;
use ir::edges::EdgeEdits;
use ir::{
    BinOp, BlockId, Builder, CastOp, Constant, Diagnostic, Flags, Function, InstId, Op, Position, Type, Value,
    ValueList, fold,
};
use smallvec::smallvec;

use super::check::is_legal;
use super::pairs::Pairs;
use super::parts::Types;
use crate::Context;
use crate::legality::{Legality, Operation};

/// Dereferences to a folding builder that stands before the instruction being rewritten.
pub(super) struct Legalizer<'a> {
    build: Builder<'a>,
    pub cx: &'a Context<'a>,
    pub target: &'a dyn Legality,
    pub word: Type,
    pub pairs: Option<Pairs>,
    /// The wide sums and products that surely do not wrap, if a rule will ask.
    pub exact: EntitySet<InstId>,
    /// Calls and returns whose values have been converted, and the `Pack`s and `Unpack`s that do it.
    pub bridged: EntitySet<InstId>,
    /// Simple loads and stores of whole vectors.
    pub vector_accesses: Vec<InstId>,
    /// The `trunc`s that stand for vectors of `i1` which are held as masks.
    pub masks: EntitySet<InstId>,
    /// Something was built in a block that the sweep had left.
    pub must_sweep_again: bool,
    /// Instructions from this number on were built by the sweep, maybe before their operands were taken apart.
    first_new: usize,
    /// Older instructions that have been given a new operand.
    touched: EntitySet<InstId>,
    /// The first instruction after the current block's phis, once a phi has asked for it.
    pub after_phis: Option<InstId>,
    /// Instructions whose rewrites add or remove edges, and so wait for the end of the sweep.
    deferred: Vec<InstId>,
}

impl<'a> Deref for Legalizer<'a> {
    type Target = Builder<'a>;

    fn deref(&self) -> &Builder<'a> {
        &self.build
    }
}

impl DerefMut for Legalizer<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.build
    }
}

/// A copy of an instruction, to read while building its replacement.
pub(super) struct Node {
    pub inst: InstId,
    pub op: Op,
    pub flags: Flags,
    pub args: ValueList,
    pub results: Types,
    /// As in [`Operation`].
    pub ty: Type,
    pub operand: Type,
}

impl Node {
    pub fn of(func: &Function, inst: InstId) -> Self {
        let Operation { op, result: ty, operand } = Operation::of(func, inst);
        let results = func.results(inst).map(|result| func.ty(result)).collect();
        Self { inst, op, flags: func.flags(inst), args: func.args(inst).into(), results, ty, operand }
    }
}

/// The replacements for an instruction's results, or `None` if the rewrite does not apply.
pub(super) type Rewrite = Option<ValueList>;

pub(super) fn one(value: Value) -> Rewrite {
    Some(smallvec![value])
}

pub(super) fn two((first, second): (Value, Value)) -> Rewrite {
    Some(smallvec![first, second])
}

impl<'a> Legalizer<'a> {
    pub fn new(func: &'a mut Function, cx: &'a Context) -> Self {
        let start = func.first_after_phis(func.entry());
        Self {
            first_new: func.inst_bound(),
            pairs: Pairs::new(func, cx),
            exact: super::bounds::never_wrapping(func, cx),
            build: Builder::before(func, start).folding(),
            cx,
            target: cx.target,
            word: cx.target.word(),
            bridged: EntitySet::new(),
            vector_accesses: Vec::new(),
            masks: EntitySet::new(),
            must_sweep_again: false,
            touched: EntitySet::new(),
            after_phis: None,
            deferred: Vec::new(),
        }
    }

    /// Visits definitions before their uses, so that an `Unpack` finds its `Pack`.
    pub fn sweep(&mut self, cfg: &Cfg) -> ir::Result<()> {
        self.vector_accesses.clear();
        cfg.reverse_postorder().iter().try_for_each(|&block| self.sweep_block(block))?;
        self.first_new = self.inst_bound();
        self.touched.clear();
        Ok(())
    }

    /// Does the rewrites that the sweep put off, and says whether there were any. Those leave no more such work but
    /// for a narrow `cmpxchg` or a constant branch, so there are few sweeps.
    pub fn change_control_flow(&mut self, edits: &mut EdgeEdits) -> bool {
        let mut changed = std::mem::take(&mut self.must_sweep_again);
        if !self.deferred.is_empty() {
            self.gather_slots();
        }
        // From the last, so that splitting a block moves each instruction once.
        while let Some(inst) = self.deferred.pop() {
            let (node, block) = (Node::of(self, inst), self.block_of(inst));
            self.stand_before(inst);
            let results: ValueList = match node.op {
                Op::Binary(BinOp::Mul) => smallvec![self.multiply_in_loop(&node)],
                Op::Binary(op) => smallvec![self.divide_in_loop(&node, op)],
                Op::AtomicRmw(op, access) => smallvec![self.update_in_loop(&node, op, access)],
                Op::CmpXchg(access) => self.exchange_in_word(&node, access)[..].into(),
                Op::VaArg => smallvec![self.va_arg(&node)],
                Op::MemCopy(access) | Op::MemMove(access) | Op::MemSet(access) => {
                    self.move_in_loop(&node, access);
                    ValueList::new()
                }
                _ => {
                    changed |= edits.fold_terminator(self, block);
                    continue;
                }
            };
            self.replace_inst(inst, &results);
            changed = true;
        }
        changed
    }

    /// Puts the static allocas first, so that they stay in the entry block when it is split.
    fn gather_slots(&mut self) {
        let is_slot =
            |&inst: &InstId| matches!(self.op(inst), Op::Alloca { .. }) && self.as_int(self.args(inst)[0]).is_some();
        let mut rest = self.insts(self.entry()).skip_while(is_slot);
        let first_other = rest.next().expect("a block ends in a terminator");
        for slot in rest.filter(is_slot).collect::<Vec<_>>() {
            self.move_inst(slot, Position::Before(first_other));
        }
    }

    pub fn stand_before(&mut self, inst: InstId) {
        (self.build.position, self.build.loc) = (Position::Before(inst), self.loc(inst));
    }

    /// Stands before all that the current block's phis have been given so far.
    pub fn stand_after_phis(&mut self) {
        self.position = Position::Before(self.after_phis.unwrap_or_else(|| self.first_after_phis(self.block())));
    }

    /// Whether the target has this operation, and registers for its types.
    pub fn has(&self, op: Op, result: Type, operand: Type) -> bool {
        self.is_register(result) && self.is_register(operand) && self.target.supports(Operation { op, result, operand })
    }

    pub fn is_register(&self, ty: Type) -> bool {
        self.target.is_register_type(ty)
    }

    fn sweep_block(&mut self, block: BlockId) -> ir::Result<()> {
        self.after_phis = None;
        let mut next = self.first_inst(block);
        while let Some(inst) = next {
            let previous = self.prev_inst(inst);
            let resume_after = if self.visit(inst)? { previous } else { Some(inst) };
            next = resume_after.map_or_else(|| self.first_inst(block), |inst| self.next_inst(inst));
        }
        Ok(())
    }

    /// Says whether the sweep must go on from the instruction that was before this one.
    fn visit(&mut self, inst: InstId) -> ir::Result<bool> {
        let op = self.op(inst);
        let is_fresh = inst.index() >= self.first_new || self.touched.contains(inst);
        if matches!(op, Op::Pack | Op::Unpack) {
            return Ok(self.visit_joint(inst));
        }
        if op == Op::Cast(CastOp::Trunc) && self.masks.contains(inst) {
            return Ok(false);
        }
        if is_fresh && self.fold(inst) {
            return Ok(true);
        }
        if matches!(op, Op::Call(_)) && self.cx.options.optimizes() && self.inline_comparison(inst) {
            return Ok(true);
        }
        let is_for_libatomic = self.is_for_libatomic(inst)?;
        if !is_for_libatomic && is_legal(self, inst, self.target) {
            if self.pairs.is_some()
                && let Some(values) = self.split_by_choice(inst)
            {
                self.replace(inst, &values);
                return Ok(true);
            }
            self.note_legal(inst, is_fresh);
            return Ok(false);
        }
        if self.is_dead(inst) {
            self.remove_inst(inst);
            return Ok(true);
        }
        self.stand_before(inst);
        self.refuse_types(self.args(inst).iter().copied().chain(self.results(inst)))?;
        if self.build_address_vectors(inst) {
            return Ok(true);
        }
        let is_invoke = matches!(op, Op::Invoke(_)) && self.target.has_libraries();
        if is_invoke || matches!(op, Op::Call(_) | Op::InlineAsm(_) | Op::Return) {
            return Ok(self.bridge(inst));
        }
        let mut node = Node::of(self, inst);
        if self.needs_blocks(&node) || is_for_libatomic && matches!(op, Op::AtomicRmw(..)) {
            self.deferred.push(inst);
            return Ok(false);
        }
        let first_built = self.inst_bound();
        let values = if is_for_libatomic { self.call_libatomic(&node) } else { self.rewrite(&mut node) };
        let values = values.ok_or_else(|| self.refusal(&node))?;
        if node.flags.contains(Flags::INVARIANT) {
            self.keep_invariant(inst, first_built);
        }
        self.replace(inst, &values);
        Ok(true)
    }

    /// What nothing writes, nothing writes a part of. The parts of `load` are the instructions from `first` on.
    fn keep_invariant(&mut self, load: InstId, first: usize) {
        let built = std::iter::successors(self.prev_inst(load), |&inst| self.prev_inst(inst));
        let loads = built.take_while(|inst| inst.index() >= first).filter(|&inst| matches!(self.op(inst), Op::Load(_)));
        loads.collect::<Vec<_>>().into_iter().for_each(|part| self.set_flags(part, Flags::INVARIANT));
    }

    fn note_legal(&mut self, inst: InstId, is_fresh: bool) {
        match self.op(inst) {
            Op::Branch | Op::Switch if is_fresh => self.deferred.push(inst),
            Op::Load(access) | Op::Store(access) if access.is_simple() => {
                let Operation { result, .. } = Operation::of(self, inst);
                if result.is_vector() {
                    self.vector_accesses.push(inst);
                }
            }
            _ => {}
        }
    }

    /// A `Pack` or `Unpack` of a value's own parts stays until it cancels. Any other is a kind of bitcast.
    fn visit_joint(&mut self, inst: InstId) -> bool {
        self.stand_before(inst);
        if self.bridged.contains(inst) {
            return self.build_address_vectors(inst);
        }
        let node = Node::of(self, inst);
        let values = match node.op {
            Op::Pack if self.are_parts_of(node.ty, &self.types_of(&node.args)) => return false,
            Op::Pack => smallvec![self.assemble(&node.args, node.ty)],
            _ if self.are_parts_of(node.operand, &node.results) && self.held_mask(node.args[0]).is_none() => {
                return self.fold(inst);
            }
            _ => self.disassemble(node.args[0], &node.results),
        };
        self.replace(inst, &values);
        true
    }

    fn fold(&mut self, inst: InstId) -> bool {
        let node = Node::of(self, inst);
        self.stand_before(inst);
        let values = match node.op {
            Op::Phi => self.constant_phi(&node),
            _ if node.ty.is_vector()
                && let Some(values) = self.fold_vector(&node) =>
            {
                Some(values)
            }
            _ => fold::simplify(self, node.op, &node.args, &node.results),
        };
        values.map(|values| self.replace(inst, &values)).is_some()
    }

    fn constant_phi(&self, node: &Node) -> Rewrite {
        let first = *node.args.first().filter(|&&first| self.as_constant(first).is_some())?;
        node.args.iter().all(|&arg| arg == first).then(|| smallvec![first])
    }

    pub fn replace(&mut self, inst: InstId, values: &[Value]) {
        for result in self.build.results(inst) {
            self.touched.extend(self.build.users(result));
        }
        self.build.results(inst).zip(values).for_each(|(whole, &value)| self.name_words(whole, value));
        self.replace_inst(inst, values);
    }

    /// Names the words that take the place of `%x` as `%x.lo` and `%x.hi`, or by number.
    fn name_words(&mut self, whole: Value, replacement: Value) {
        let Some((Op::Pack, words)) = self.expr(replacement) else { return };
        let Some(name) = self.notes.value_names.get(&whole).cloned() else { return };
        let words = ValueList::from(words);
        for (index, &word) in words.iter().enumerate() {
            let place = if words.len() == 2 { ["lo", "hi"][index].to_owned() } else { index.to_string() };
            if self.def_inst(word).is_some() {
                self.notes.value_names.entry(word).or_insert_with(|| format!("{name}.{place}").into());
            }
        }
    }

    fn needs_blocks(&self, node: &Node) -> bool {
        match node.op {
            Op::Binary(BinOp::Mul) => self.multiplies_in_loop(node),
            Op::Binary(op) => op.is_division() && self.divides_in_loop(node),
            Op::AtomicRmw(op, access) => self.updates_in_loop(node, op, access),
            Op::CmpXchg(access) => self.exchanges_in_word(node.ty, access),
            Op::MemCopy(_) | Op::MemMove(_) | Op::MemSet(_) => self.moves_in_loop(node),
            op => op == Op::VaArg && self.variadic_type(node.ty).is_some(),
        }
    }

    fn rewrite(&mut self, node: &mut Node) -> Rewrite {
        match node.op {
            Op::Phi => return self.phi_of_masks(node).and_then(one).or_else(|| self.split_phi(node)),
            Op::Load(access) | Op::Store(access) if access.atomic.is_none() => return self.access(node, access),
            Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) => return self.access_as_integer(node),
            Op::MemCopy(access) | Op::MemMove(access) | Op::MemSet(access) => return self.bulk_memory(node, access),
            Op::Alloca { size, align } => return one(self.align_alloca(node.args[0], size, align)),
            Op::Intrinsic(intrinsic) => return self.intrinsic(node, intrinsic),
            Op::Resume => return self.resume(node.args[0]),
            op if op.has_side_effects() => return None,
            _ => {}
        }
        if let Some(values) = fold::simplify(self, node.op, &node.args, &node.results) {
            return Some(values);
        }
        let subject = if node.op == Op::Select { node.ty } else { node.operand };
        match node.op {
            Op::Cast(CastOp::Bitcast) => one(self.bitcast(node.args[0], node.ty)),
            _ if node.args.iter().any(|&arg| self.ty(arg).is_vector()) => self.vector(node),
            op => {
                self.define_operands(node);
                match op {
                    Op::Cast(op) => self.convert(node, op),
                    _ if subject.is_float() => self.float(node),
                    _ if subject.is_ptr() => self.pointers_as_integers(node),
                    _ if self.is_whole_words(subject) => self.split(node).or_else(|| self.expand(node)),
                    _ => self.promote(node, subject).or_else(|| self.expand(node)),
                }
            }
        }
    }

    pub fn define_operands(&mut self, node: &mut Node) {
        for arg in &mut node.args {
            if self.as_constant(*arg) == Some(&Constant::Undef) {
                let ty = self.ty(*arg);
                *arg = self.zero(ty);
            }
        }
    }

    /// Floats and pointers that the target has no register for.
    pub fn refuse_types(&self, values: impl Iterator<Item = Value>) -> ir::Result<()> {
        let is_held = |ty: &Type| ty.is_int() || self.is_register(*ty);
        match values.map(|value| self.ty(value).element()).find(|ty| !is_held(ty)) {
            Some(ty) => Err(Diagnostic::unsupported(self.loc, format_args!("the type `{ty}`"))),
            None => Ok(()),
        }
    }

    fn refusal(&self, node: &Node) -> Diagnostic {
        let ty = node.ty;
        let what = match node.op {
            Op::Invoke(_) => "`invoke`".into(),
            Op::LandingPad { .. } => "`landingpad`".into(),
            Op::Resume => "`resume`".into(),
            Op::Fence { .. } => "`fence`".into(),
            Op::VaArg => format!("`va_arg` of `{ty}`"),
            Op::Load(_) => format!("an atomic load of `{ty}`"),
            Op::Store(_) => format!("an atomic store of `{ty}`"),
            Op::CmpXchg(_) => format!("`cmpxchg` of `{ty}`"),
            Op::AtomicRmw(op, _) => format!("`atomicrmw {op}` of `{ty}`"),
            Op::Intrinsic(intrinsic) => format!("`llvm.{intrinsic}`"),
            Op::Cast(op) => format!("`{op}` from `{}` to `{ty}`", node.operand),
            Op::Unary(op) => format!("`{op}` of `{ty}`"),
            Op::Binary(op) => format!("`{op}` of `{ty}`"),
            Op::Ternary(op) => format!("`{op}` of `{ty}`"),
            op @ Op::Mask(_) => format!("`{op}` of `{ty}`"),
            Op::Math(function) => format!("`{function}` of `{ty}`"),
            op => format!("{op:?} of `{}`", node.operand),
        };
        Diagnostic::unsupported(self.loc(node.inst), what)
    }

    pub fn types_of(&self, values: &[Value]) -> Types {
        values.iter().map(|&value| self.ty(value)).collect()
    }
}
