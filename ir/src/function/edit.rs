//! Every change to a function's body. These keep the use lists and the order of instructions consistent; keeping
//! the function valid SSA is the caller's job.

use std::sync::Arc;

use cranelift_entity::{EntityList, EntityRef, EntitySet};
use smallvec::SmallVec;

use super::{BlockData, BlockId, Def, Function, InstData, InstId, Use, UseLink, Value, ValueData};
use crate::{ApInt, Constant, Flags, GlobalId, Loc, Op, Signature, Symbol, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Before(InstId),
    End(BlockId),
}

/// All that a new instruction consists of.
#[derive(Clone, Copy)]
pub struct InstSpec<'a> {
    pub op: Op,
    pub flags: Flags,
    pub args: &'a [Value],
    pub results: &'a [Type],
    pub targets: &'a [BlockId],
    pub loc: Loc,
}

/// Making values.
impl Function {
    /// A body with parameters and an empty entry block.
    pub fn new(id: GlobalId, signature: Arc<Signature>) -> Self {
        let mut func = Self {
            id,
            signature: signature.clone(),
            personality: None,
            calls: Default::default(),
            asms: Default::default(),
            labels: Vec::new(),
            notes: Default::default(),
            param_count: 0,
            blocks: Default::default(),
            insts: Default::default(),
            values: Default::default(),
            constants: Default::default(),
            operands: Vec::new(),
            uses: Default::default(),
            block_lists: Default::default(),
        };
        for ty in signature.param_types() {
            func.add_value(ty, Def::Param);
            func.param_count += 1;
        }
        func.add_block();
        func
    }

    /// Makes room for about this many more instructions.
    pub fn reserve(&mut self, insts: usize) {
        self.insts.reserve(insts);
        self.values.reserve(insts);
        self.operands.reserve(2 * insts);
        self.uses.reserve(2 * insts);
    }

    pub fn constant(&mut self, ty: Type, constant: Constant) -> Value {
        let def = Def::Constant(self.constants.len() as u32);
        let add = || self.values.push(ValueData { ty, def, first_use: None.into(), use_count: 0 });
        *self.constants.entry((ty, constant)).or_insert_with(add)
    }

    /// A constant whose every lane has these bits. The type may be of integers, pointers or floats.
    pub fn splat_bits(&mut self, ty: Type, bits: ApInt) -> Value {
        debug_assert_eq!(ty.element_bits(), bits.width());
        let lane = match ty.float_kind() {
            Some(_) => Constant::Float(bits.to_u128().expect("no float has more than 128 bits")),
            None => Constant::Int(bits),
        };
        let lane = self.constant(ty.element(), lane);
        if ty.is_vector() { self.constant(ty, Constant::Vector(vec![lane; ty.lanes() as usize].into())) } else { lane }
    }

    /// `value`, truncated or sign-extended, in every lane.
    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        self.splat_bits(ty, ApInt::signed(ty.element_bits(), value))
    }

    pub fn zero(&mut self, ty: Type) -> Value {
        self.int(ty, 0)
    }

    pub fn poison(&mut self, ty: Type) -> Value {
        self.constant(ty, Constant::Poison)
    }

    pub fn address_of(&mut self, symbol: Symbol) -> Value {
        self.constant(Type::PTR, Constant::Address(symbol, 0))
    }

    /// A value to use ahead of its definition, and then to give to [`Self::replace_uses`].
    pub fn placeholder(&mut self, ty: Type) -> Value {
        self.add_value(ty, Def::Placeholder)
    }

    /// Renames the globals that constants refer to, for moving the function to another module.
    pub fn remap_globals(&mut self, remap: impl Fn(GlobalId) -> GlobalId) {
        self.id = remap(self.id);
        self.personality = self.personality.map(&remap);
        self.labels.iter_mut().for_each(|(label, _)| *label = remap(*label));
        let mut merged = Vec::new();
        for ((ty, mut constant), value) in std::mem::take(&mut self.constants) {
            if let Constant::Address(Symbol::Global(id), _) = &mut constant {
                *id = remap(*id);
            }
            let entry = self.constants.entry((ty, constant));
            self.values[value].def = Def::Constant(entry.index() as u32);
            merged.push((value, *entry.or_insert(value)));
        }
        merged.into_iter().for_each(|(old, new)| self.replace_uses(old, new));
    }

    /// Hands the name of a value that is going to the result that takes its place, unless that has a name.
    pub fn pass_name(&mut self, old: Value, new: Value) {
        if self.def_inst(new).is_some()
            && let Some(name) = self.notes.value_names.remove(&old)
        {
            self.notes.value_names.entry(new).or_insert(name);
        }
    }

    fn add_value(&mut self, ty: Type, def: Def) -> Value {
        self.values.push(ValueData { ty, def, first_use: None.into(), use_count: 0 })
    }
}

/// Adding, moving and removing instructions.
impl Function {
    pub fn insert(&mut self, at: Position, spec: InstSpec) -> InstId {
        let inst = self.insts.push(InstData {
            op: spec.op,
            flags: spec.flags,
            loc: spec.loc,
            first_operand: 0,
            operand_count: 0,
            first_result: self.values.len() as u32,
            result_count: spec.results.len() as u32,
            targets: EntityList::from_slice(spec.targets, &mut self.block_lists),
            block: None.into(),
            prev: None.into(),
            next: None.into(),
        });
        for &ty in spec.results {
            self.add_value(ty, Def::Inst(inst));
        }
        self.set_args(inst, spec.args);
        self.attach(inst, at);
        inst
    }

    pub fn move_inst(&mut self, inst: InstId, to: Position) {
        self.detach(inst);
        self.attach(inst, to);
    }

    /// The caller sees to it that no use of the results remains.
    pub fn remove_inst(&mut self, inst: InstId) {
        self.set_args(inst, &[]);
        self.detach(inst);
    }

    /// Gives the users of the instruction's results these values, and removes it.
    pub fn replace_inst(&mut self, inst: InstId, values: &[Value]) {
        debug_assert_eq!(self.results(inst).len(), values.len());
        self.results(inst).zip(values).for_each(|(old, &new)| self.replace_uses(old, new));
        self.remove_inst(inst);
    }

    /// Gives the users and the name of `old` to `new`, and removes whatever only `old` needed.
    pub fn supersede(&mut self, old: Value, new: Value) {
        self.pass_name(old, new);
        self.replace_uses(old, new);
        self.def_inst(old).into_iter().for_each(|inst| self.remove_if_dead(inst));
    }

    /// Removes `inst` if nothing needs it, and then whatever only it needed.
    pub fn remove_if_dead(&mut self, inst: InstId) {
        let mut candidates: SmallVec<[InstId; 8]> = smallvec::smallvec![inst];
        while let Some(inst) = candidates.pop() {
            if !self.is_removed(inst) && self.is_dead(inst) {
                candidates.extend(self.args(inst).iter().filter_map(|&arg| self.def_inst(arg)));
                self.remove_inst(inst);
            }
        }
    }

    /// Removes all that no side effect depends on, cycles of phis included.
    pub fn remove_dead_code(&mut self) {
        let mut insts = Vec::with_capacity(self.inst_bound());
        self.all_insts().for_each(|inst| insts.push(inst));
        let mut live = EntitySet::with_capacity(self.inst_bound());
        let mut pending = Vec::new();
        for &root in insts.iter().filter(|&&inst| self.must_run(inst)) {
            live.insert(root);
            pending.push(root);
            while let Some(inst) = pending.pop() {
                for def in self.args(inst).iter().filter_map(|&arg| self.def_inst(arg)) {
                    if live.insert(def) {
                        pending.push(def);
                    }
                }
            }
        }
        insts.into_iter().filter(|&inst| !live.contains(inst)).for_each(|inst| self.remove_inst(inst));
    }

    /// The new operation takes the same operands and gives the same results.
    pub(crate) fn set_loc(&mut self, inst: InstId, loc: crate::Loc) {
        self.insts[inst].loc = loc;
    }

    pub fn set_op(&mut self, inst: InstId, op: Op) {
        self.insts[inst].op = op;
    }

    pub fn set_flags(&mut self, inst: InstId, flags: Flags) {
        self.insts[inst].flags = flags;
    }

    fn attach(&mut self, inst: InstId, at: Position) {
        let (block, prev, next) = match at {
            Position::Before(next) => (self.block_of(next), self.prev_inst(next), Some(next)),
            Position::End(block) => (block, self.last_inst(block), None),
        };
        self.insts[inst].block = block.into();
        self.join(block, prev, Some(inst));
        self.join(block, Some(inst), next);
    }

    fn detach(&mut self, inst: InstId) {
        self.join(self.block_of(inst), self.prev_inst(inst), self.next_inst(inst));
        self.insts[inst].block = None.into();
    }

    /// Makes two instructions neighbours. `None` is an end of the block.
    fn join(&mut self, block: BlockId, earlier: Option<InstId>, later: Option<InstId>) {
        match earlier {
            Some(earlier) => self.insts[earlier].next = later.into(),
            None => self.blocks[block].first = later.into(),
        }
        match later {
            Some(later) => self.insts[later].prev = earlier.into(),
            None => self.blocks[block].last = earlier.into(),
        }
    }
}

/// Operands.
impl Function {
    pub fn set_arg(&mut self, inst: InstId, index: usize, value: Value) {
        assert!(index < self.args(inst).len());
        self.set_use(Use::new(self.insts[inst].first_operand as usize + index), value);
    }

    pub fn set_args(&mut self, inst: InstId, args: &[Value]) {
        let InstData { mut first_operand, operand_count, .. } = self.insts[inst];
        (first_operand..first_operand + operand_count).for_each(|at| self.unlink(Use(at)));
        if args.len() > operand_count as usize {
            first_operand = self.operands.len() as u32;
            self.operands.extend(args);
            for _ in args {
                self.uses.push(UseLink { user: inst, prev: None.into(), next: None.into() });
            }
        }
        (first_operand..).zip(args).for_each(|(at, &arg)| self.link(Use(at), arg));
        self.insts[inst].first_operand = first_operand;
        self.insts[inst].operand_count = args.len() as u32;
    }

    pub fn set_use(&mut self, at: Use, value: Value) {
        self.unlink(at);
        self.link(at, value);
    }

    pub fn replace_uses(&mut self, old: Value, new: Value) {
        debug_assert_eq!(self.ty(old), self.ty(new));
        while let Some(at) = self.values[old].first_use.expand().filter(|_| old != new) {
            self.set_use(at, new);
        }
    }

    fn link(&mut self, at: Use, value: Value) {
        self.operands[at.index()] = value;
        let data = &mut self.values[value];
        data.use_count += 1;
        let next = std::mem::replace(&mut data.first_use, at.into());
        (self.uses[at].prev, self.uses[at].next) = (None.into(), next);
        if let Some(next) = next.expand() {
            self.uses[next].prev = at.into();
        }
    }

    fn unlink(&mut self, at: Use) {
        let UseLink { prev, next, .. } = self.uses[at];
        let data = &mut self.values[self.operands[at.index()]];
        data.use_count -= 1;
        match prev.expand() {
            Some(prev) => self.uses[prev].next = next,
            None => data.first_use = next,
        }
        if let Some(next) = next.expand() {
            self.uses[next].prev = prev;
        }
    }
}

/// Blocks and edges.
impl Function {
    pub fn add_block(&mut self) -> BlockId {
        self.blocks.push(BlockData::default())
    }

    /// Removes the block with its instructions. Phis and branches that name it are the caller's to mend.
    pub fn remove_block(&mut self, block: BlockId) {
        while let Some(inst) = self.last_inst(block) {
            self.remove_inst(inst);
        }
        self.blocks[block].removed = true;
    }

    pub fn has_block(&self, block: BlockId) -> bool {
        self.blocks.get(block).is_some_and(|data| !data.removed)
    }

    pub fn targets_mut(&mut self, inst: InstId) -> &mut [BlockId] {
        self.insts[inst].targets.as_mut_slice(&mut self.block_lists)
    }

    pub fn set_targets(&mut self, inst: InstId, targets: &[BlockId]) {
        self.insts[inst].targets.clear(&mut self.block_lists);
        self.insts[inst].targets.extend(targets.iter().copied(), &mut self.block_lists);
    }

    /// Replaces all of a phi's operands.
    pub fn set_incoming(&mut self, phi: InstId, incoming: impl IntoIterator<Item = (BlockId, Value)>) {
        let (blocks, values): (SmallVec<[BlockId; 4]>, SmallVec<[Value; 4]>) = incoming.into_iter().unzip();
        self.set_targets(phi, &blocks);
        self.set_args(phi, &values);
    }

    /// In the phis of `block`, what came from `old` now comes from each of `new`. With none, the edge is gone.
    pub fn replace_predecessor(&mut self, block: BlockId, old: BlockId, new: &[BlockId]) {
        for phi in self.phis(block).collect::<SmallVec<[InstId; 8]>>() {
            let Some(index) = self.targets(phi).iter().position(|&from| from == old) else { continue };
            if let [new] = *new {
                self.targets_mut(phi)[index] = new;
            } else {
                let mut incoming: Vec<_> = self.incoming(phi).collect();
                let (_, value) = incoming.remove(index);
                self.set_incoming(phi, incoming.into_iter().chain(new.iter().map(|&from| (from, value))));
            }
        }
    }

    /// Moves `first` and all after it to a new block. The old block is left without a terminator.
    pub fn split_block(&mut self, first: InstId) -> BlockId {
        let (head, tail) = (self.block_of(first), self.add_block());
        let mut next = Some(first);
        while let Some(inst) = next {
            next = self.next_inst(inst);
            self.move_inst(inst, Position::End(tail));
        }
        for successor in self.successors(tail).to_vec() {
            self.replace_predecessor(successor, head, &[tail]);
        }
        tail
    }
}
