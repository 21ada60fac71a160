//! A function's body in SSA form.
//!
//! This file holds the storage and the queries. `edit` is the one place that changes a body, and so keeps the use
//! lists true.

mod edit;
mod lanes;

use std::sync::Arc;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityList, EntityRef, ListPool, PrimaryMap};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub use edit::{InstSpec, Position};
pub use lanes::Picks;

use crate::debug::Origins;
use crate::{
    ApInt, BinOp, CallSite, Constant, Flags, FnAttrs, GlobalId, InlineAsm, Loc, Op, Signature, Symbol, Type,
    ValueRange, entity,
};

entity!(BlockId, "bb");
entity!(InstId, "inst");
entity!(Value, "v");
entity!(CallId, "call");
entity!(AsmId, "asm");
entity!(Use, "use");

#[derive(Clone)]
pub struct Function {
    /// The symbol that this is the body of.
    pub id: GlobalId,
    pub signature: Arc<Signature>,
    /// The routine that reads its landing pads for the unwinder.
    pub personality: Option<GlobalId>,
    pub calls: PrimaryMap<CallId, CallSite>,
    pub asms: PrimaryMap<AsmId, InlineAsm>,
    /// The blocks whose addresses are taken, each with its [`GlobalKind::Label`](crate::GlobalKind::Label).
    pub labels: Vec<(GlobalId, BlockId)>,
    pub notes: Notes,
    param_count: u32,
    blocks: PrimaryMap<BlockId, BlockData>,
    insts: PrimaryMap<InstId, InstData>,
    values: PrimaryMap<Value, ValueData>,
    constants: IndexMap<(Type, Constant), Value, FxBuildHasher>,
    /// An instruction's operands are a run of this, indexed by [`Use`].
    operands: Vec<Value>,
    uses: PrimaryMap<Use, UseLink>,
    block_lists: ListPool<BlockId>,
}

/// What only some values, blocks and instructions have. None of it changes what a defined program does.
#[derive(Clone, Default)]
pub struct Notes {
    /// Names from the input; numbers are not kept.
    pub value_names: FxHashMap<Value, Box<str>>,
    pub block_names: FxHashMap<BlockId, Box<str>>,
    /// A weight for each of a terminator's targets, or for each of a select's two choices.
    pub branch_weights: FxHashMap<InstId, Box<[u32]>>,
    /// The branches, switches and selects that are marked `!unpredictable`.
    pub unpredictable: FxHashSet<InstId>,
    /// `!range` of a load or call.
    pub ranges: FxHashMap<InstId, ValueRange>,
    /// Only a function with debug information has them.
    pub origins: Option<Origins>,
}

impl Notes {
    /// Says of the branch or select `to` what is known of how `from` chooses.
    pub fn copy_odds(&mut self, from: InstId, to: InstId) {
        if let Some(weights) = self.branch_weights.get(&from) {
            self.branch_weights.insert(to, weights.clone());
        }
        if self.unpredictable.contains(&from) {
            self.unpredictable.insert(to);
        }
    }
}

#[derive(Clone, Default)]
struct BlockData {
    first: PackedOption<InstId>,
    last: PackedOption<InstId>,
    removed: bool,
}

#[derive(Clone)]
struct InstData {
    op: Op,
    flags: Flags,
    loc: Loc,
    first_operand: u32,
    operand_count: u32,
    first_result: u32,
    result_count: u32,
    targets: EntityList<BlockId>,
    /// `None` once it is removed.
    block: PackedOption<BlockId>,
    prev: PackedOption<InstId>,
    next: PackedOption<InstId>,
}

#[derive(Clone)]
struct ValueData {
    ty: Type,
    def: Def,
    first_use: PackedOption<Use>,
    use_count: u32,
}

/// A node of a value's doubly linked list of uses.
#[derive(Clone)]
struct UseLink {
    user: InstId,
    prev: PackedOption<Use>,
    next: PackedOption<Use>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Def {
    Param,
    Inst(InstId),
    /// The index is the function's own; read the constant with [`Function::as_constant`].
    Constant(u32),
    /// Stands for a value that is not built yet. None is in use in a finished function.
    Placeholder,
}

/// Values with consecutive numbers: the parameters, or an instruction's results.
#[derive(Clone, Debug)]
pub struct Values(std::ops::Range<u32>);

impl Values {
    pub fn at(&self, index: usize) -> Value {
        self.clone().nth(index).expect("index past the last value")
    }
}

impl Iterator for Values {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        self.0.next().map(Value)
    }

    fn nth(&mut self, index: usize) -> Option<Value> {
        self.0.nth(index).map(Value)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl ExactSizeIterator for Values {}

/// Blocks and their instructions.
impl Function {
    /// It has no predecessors.
    pub fn entry(&self) -> BlockId {
        BlockId(0)
    }

    /// In the order in which they were added, the entry first.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = BlockId> {
        self.blocks.iter().filter(|(_, data)| !data.removed).map(|(block, _)| block)
    }

    /// One more than the highest block number, for sizing tables.
    pub fn block_bound(&self) -> usize {
        self.blocks.len()
    }

    pub fn inst_bound(&self) -> usize {
        self.insts.len()
    }

    pub fn value_bound(&self) -> usize {
        self.values.len()
    }

    pub fn insts(&self, block: BlockId) -> impl Iterator<Item = InstId> {
        std::iter::successors(self.first_inst(block), |&inst| self.next_inst(inst))
    }

    pub fn insts_backwards(&self, block: BlockId) -> impl Iterator<Item = InstId> {
        std::iter::successors(self.last_inst(block), |&inst| self.prev_inst(inst))
    }

    pub fn all_insts(&self) -> impl Iterator<Item = InstId> {
        self.blocks().flat_map(|block| self.insts(block))
    }

    /// The instructions that were added since [`Self::inst_bound`] was `bound`, and are still there, oldest first.
    pub fn insts_since(&self, bound: usize) -> impl Iterator<Item = InstId> {
        (bound..self.inst_bound()).map(InstId::new).filter(|&inst| !self.is_removed(inst))
    }

    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = InstId> {
        self.insts(block).take_while(|&inst| matches!(self.op(inst), Op::Phi))
    }

    pub fn first_inst(&self, block: BlockId) -> Option<InstId> {
        self.blocks[block].first.expand()
    }

    pub fn last_inst(&self, block: BlockId) -> Option<InstId> {
        self.blocks[block].last.expand()
    }

    pub fn next_inst(&self, inst: InstId) -> Option<InstId> {
        self.insts[inst].next.expand()
    }

    pub fn prev_inst(&self, inst: InstId) -> Option<InstId> {
        self.insts[inst].prev.expand()
    }

    /// The first instruction of a finished block that is neither a phi nor its `landingpad`.
    pub fn first_after_phis(&self, block: BlockId) -> InstId {
        let first = self.insts(block).find(|&inst| !matches!(self.op(inst), Op::Phi | Op::LandingPad { .. }));
        first.expect("a block ends in a terminator")
    }

    pub fn terminator(&self, block: BlockId) -> InstId {
        self.last_inst(block).expect("a block ends in a terminator")
    }

    /// The terminator's targets, repeats included.
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        self.targets(self.terminator(block))
    }
}

/// Instructions.
impl Function {
    pub fn op(&self, inst: InstId) -> Op {
        self.insts[inst].op
    }

    pub fn flags(&self, inst: InstId) -> Flags {
        self.insts[inst].flags
    }

    pub fn loc(&self, inst: InstId) -> Loc {
        self.insts[inst].loc
    }

    pub fn is_removed(&self, inst: InstId) -> bool {
        self.insts[inst].block.is_none()
    }

    pub fn block_of(&self, inst: InstId) -> BlockId {
        self.insts[inst].block.expect("the instruction was removed")
    }

    /// The block in which the results first exist: the instruction's own, or the normal target of an `invoke`.
    pub fn home_of_results(&self, inst: InstId) -> BlockId {
        if let Op::Invoke(_) = self.op(inst) { self.targets(inst)[0] } else { self.block_of(inst) }
    }

    pub fn args(&self, inst: InstId) -> &[Value] {
        let data = &self.insts[inst];
        &self.operands[data.first_operand as usize..][..data.operand_count as usize]
    }

    /// The operands of an instruction that is known to have `N`.
    pub fn args_array<const N: usize>(&self, inst: InstId) -> [Value; N] {
        self.args(inst).try_into().expect("wrong number of operands")
    }

    pub fn results(&self, inst: InstId) -> Values {
        let data = &self.insts[inst];
        Values(data.first_result..data.first_result + data.result_count)
    }

    /// The first result.
    pub fn result(&self, inst: InstId) -> Value {
        self.results(inst).at(0)
    }

    /// A terminator's successors, or the block that each of a phi's operands comes from.
    pub fn targets(&self, inst: InstId) -> &[BlockId] {
        self.insts[inst].targets.as_slice(&self.block_lists)
    }

    pub fn incoming(&self, phi: InstId) -> impl Iterator<Item = (BlockId, Value)> {
        self.targets(phi).iter().copied().zip(self.args(phi).iter().copied())
    }

    /// What a value that is available at the start of `to` is when control comes there from `from`.
    pub fn on_edge(&self, value: Value, from: BlockId, to: BlockId) -> Value {
        let phi = self.def_inst(value).filter(|&def| self.op(def) == Op::Phi && self.block_of(def) == to);
        phi.and_then(|phi| self.incoming(phi).find(|&(block, _)| block == from)).map_or(value, |(_, value)| value)
    }

    /// Whether the instruction adds its operands: an `add`, or an `or` of values with no bit in common.
    pub fn is_sum(&self, inst: InstId) -> bool {
        match self.op(inst) {
            Op::Binary(BinOp::Or) => self.flags(inst).contains(Flags::DISJOINT),
            op => op == Op::Binary(BinOp::Add),
        }
    }

    /// The size of an `alloca` that is a slot of the frame.
    pub fn slot_size(&self, inst: InstId) -> Option<u64> {
        let Op::Alloca { size, .. } = self.op(inst) else { return None };
        size.checked_mul(self.as_u64(self.args(inst)[0])?).filter(|_| self.block_of(inst) == self.entry())
    }

    /// Those of a call or an `invoke`. Inline assembly may be convergent, and any other instruction has none.
    pub fn call_attrs(&self, inst: InstId) -> FnAttrs {
        match self.op(inst) {
            Op::Call(call) | Op::Invoke(call) => self.calls[call].attrs,
            Op::InlineAsm(asm) if self.asms[asm].is_convergent => FnAttrs::CONVERGENT,
            _ => FnAttrs::empty(),
        }
    }

    /// Whether any instruction has this among its [`Self::call_attrs`]. One that was removed may still count.
    pub fn has_call_with(&self, attr: FnAttrs) -> bool {
        self.calls.values().any(|site| site.attrs.contains(attr))
            || attr == FnAttrs::CONVERGENT && self.asms.values().any(|asm| asm.is_convergent)
    }

    /// Whether nothing needs the instruction.
    pub fn is_dead(&self, inst: InstId) -> bool {
        self.results(inst).all(|result| self.use_count(result) == 0) && !self.must_run(inst)
    }

    /// [`Op::has_side_effects`], but for the calls that surely return and write nothing.
    pub fn must_run(&self, inst: InstId) -> bool {
        let harmless = FnAttrs::READONLY | FnAttrs::NOUNWIND | FnAttrs::WILLRETURN;
        match self.op(inst) {
            Op::Call(call) => !self.calls[call].attrs.contains(harmless),
            op => op.has_side_effects(),
        }
    }
}

/// Values.
impl Function {
    /// One for each leaf of each parameter.
    pub fn params(&self) -> Values {
        Values(0..self.param_count)
    }

    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    pub fn def(&self, value: Value) -> Def {
        self.values[value].def
    }

    pub fn def_inst(&self, value: Value) -> Option<InstId> {
        match self.def(value) {
            Def::Inst(inst) => Some(inst),
            _ => None,
        }
    }

    /// The operation and operands of the instruction whose first result is `value`.
    pub fn expr(&self, value: Value) -> Option<(Op, &[Value])> {
        let inst = self.def_inst(value).filter(|&inst| self.insts[inst].first_result == value.0)?;
        Some((self.op(inst), self.args(inst)))
    }

    /// The operands of `value`, if it is the first result of an `op`.
    #[inline]
    pub fn match_op<const N: usize>(&self, value: Value, op: Op) -> Option<[Value; N]> {
        self.expr(value).filter(|expr| expr.0 == op)?.1.try_into().ok()
    }

    pub fn as_constant(&self, value: Value) -> Option<&Constant> {
        let Def::Constant(index) = self.def(value) else { return None };
        self.constants.get_index(index as usize).map(|((_, constant), _)| constant)
    }

    /// The global whose start a constant points to.
    pub fn as_global(&self, value: Value) -> Option<GlobalId> {
        match self.as_constant(value)? {
            Constant::Address(Symbol::Global(id), 0) => Some(*id),
            _ => None,
        }
    }

    /// A scalar integer constant, or a pointer with a fixed address.
    pub fn as_int(&self, value: Value) -> Option<&ApInt> {
        match self.as_constant(value)? {
            Constant::Int(int) => Some(int),
            _ => None,
        }
    }

    /// [`Self::as_int`], or the integer that every lane of a constant vector holds.
    pub fn as_splat(&self, value: Value) -> Option<&ApInt> {
        match self.as_constant(value)? {
            Constant::Vector(lanes) if lanes.iter().all(|&lane| lane == lanes[0]) => self.as_int(lanes[0]),
            Constant::Int(int) => Some(int),
            _ => None,
        }
    }

    /// [`Self::as_int`], read as signed: `i1 true` is -1.
    pub fn as_i64(&self, value: Value) -> Option<i64> {
        self.as_int(value)?.to_i64()
    }

    pub fn as_u64(&self, value: Value) -> Option<u64> {
        self.as_int(value)?.to_u64()
    }

    pub fn constants_in_use(&self) -> impl Iterator<Item = (Value, &Constant)> {
        let all = self.constants.iter().map(|((_, constant), &value)| (value, constant));
        all.filter(|&(value, _)| self.use_count(value) > 0)
    }

    /// The globals whose addresses are operands, each with a user. One may come more than once.
    pub fn referenced_globals(&self) -> impl Iterator<Item = (GlobalId, InstId)> {
        self.constants_in_use().flat_map(move |(value, constant)| {
            let user = self.users(value).next().expect("it is in use");
            let lanes = if let Constant::Vector(lanes) = constant { &lanes[..] } else { &[] };
            lanes.iter().copied().chain([value]).filter_map(move |lane| match self.as_constant(lane)? {
                Constant::Address(Symbol::Global(id), _) => Some((*id, user)),
                _ => None,
            })
        })
    }

    pub fn use_count(&self, value: Value) -> u32 {
        self.values[value].use_count
    }

    pub fn uses(&self, value: Value) -> impl Iterator<Item = Use> {
        std::iter::successors(self.values[value].first_use.expand(), |&at| self.uses[at].next.expand())
    }

    /// The instruction of a use, and which of its operands the use is.
    pub fn use_site(&self, at: Use) -> (InstId, usize) {
        let user = self.uses[at].user;
        (user, at.index() - self.insts[user].first_operand as usize)
    }

    /// An instruction appears once for each operand that is `value`.
    pub fn users(&self, value: Value) -> impl Iterator<Item = InstId> {
        self.uses(value).map(|at| self.uses[at].user)
    }

    pub fn sole_user(&self, value: Value) -> Option<InstId> {
        self.users(value).next().filter(|_| self.use_count(value) == 1)
    }
}
