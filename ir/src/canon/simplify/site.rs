//! The instruction that a rule is looking at, with a folding builder in front of it, and the patterns that rules share.

use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use crate::analysis::KnownBits;
use crate::{ApInt, BinOp, Builder, CastOp, Flags, Function, InstId, Module, Op, Type, Value, ValueList, fold};

pub(super) struct Site<'a> {
    build: Builder<'a>,
    pub module: &'a Module,
    pub inst: InstId,
}

impl<'a> Deref for Site<'a> {
    type Target = Builder<'a>;

    fn deref(&self) -> &Builder<'a> {
        &self.build
    }
}

impl DerefMut for Site<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.build
    }
}

impl<'a> Site<'a> {
    pub fn new(func: &'a mut Function, module: &'a Module, inst: InstId) -> Self {
        Self { build: Builder::before(func, inst).folding(), module, inst }
    }

    pub fn value(&self) -> Value {
        self.result(self.inst)
    }

    pub fn own_flags(&self) -> Flags {
        self.flags(self.inst)
    }

    pub fn fold(&mut self) -> Option<ValueList> {
        let (op, args) = (self.op(self.inst), ValueList::from_slice(self.args(self.inst)));
        let types: SmallVec<[Type; 2]> = self.results(self.inst).map(|result| self.ty(result)).collect();
        fold::simplify(&mut self.build, op, &args, &types)
    }

    /// Changes the instruction in place, and gives its result.
    pub fn turn_into(&mut self, op: Op, flags: Flags, args: &[Value]) -> Option<Value> {
        let inst = self.inst;
        self.set_op(inst, op);
        self.set_flags(inst, flags);
        self.set_args(inst, args);
        Some(self.value())
    }

    /// [`Self::turn_into`] a binary operation with a constant.
    pub fn turn_into_binary(&mut self, op: BinOp, flags: Flags, operand: Value, constant: ApInt) -> Option<Value> {
        let constant = self.number(constant);
        self.turn_into(Op::Binary(op), flags, &[operand, constant])
    }

    /// Adds flags that are known to hold. `None` if it had them.
    pub fn promise(&mut self, flags: Flags) -> Option<Value> {
        let (inst, old) = (self.inst, self.own_flags());
        self.set_flags(inst, old | flags);
        (!old.contains(flags)).then(|| self.value())
    }

    pub fn number(&mut self, bits: ApInt) -> Value {
        self.splat_bits(Type::int(bits.width()), bits)
    }

    pub fn truth(&mut self, holds: bool) -> Value {
        self.number(ApInt::new(1, holds))
    }

    /// The flags of the instruction that gives the value.
    pub fn flags_of(&self, value: Value) -> Flags {
        self.def_inst(value).map_or(Flags::empty(), |inst| self.flags(inst))
    }

    pub fn has_one_use(&self, value: Value) -> bool {
        self.use_count(value) == 1
    }

    pub fn known(&self, value: Value) -> KnownBits {
        KnownBits::of(self, value)
    }

    pub fn operands(&self, value: Value, op: BinOp) -> Option<[Value; 2]> {
        self.match_op(value, Op::Binary(op))
    }

    /// Matches `operand op constant`.
    pub fn with_constant(&self, value: Value, op: BinOp) -> Option<(Value, ApInt)> {
        let [operand, constant] = self.operands(value, op)?;
        Some((operand, self.as_int(constant)?.clone()))
    }

    /// Matches `constant op operand`.
    pub fn under_constant(&self, value: Value, op: BinOp) -> Option<(ApInt, Value)> {
        let [constant, operand] = self.operands(value, op)?;
        Some((self.as_int(constant)?.clone(), operand))
    }

    /// A constant that is a valid amount for shifts of its type.
    pub fn amount(&self, value: Value) -> Option<u32> {
        self.as_u64(value).filter(|&amount| amount < self.ty(value).bits().into()).map(|amount| amount as u32)
    }

    /// Matches a shift by a constant.
    pub fn shifted(&self, value: Value, op: BinOp) -> Option<(Value, u32)> {
        let [operand, amount] = self.operands(value, op)?;
        Some((operand, self.amount(amount)?))
    }

    pub fn negated(&self, value: Value) -> Option<Value> {
        self.under_constant(value, BinOp::Sub).filter(|(zero, _)| zero.is_zero()).map(|(_, operand)| operand)
    }

    pub fn inverted(&self, value: Value) -> Option<Value> {
        self.with_constant(value, BinOp::Xor).filter(|(_, ones)| ones.is_all_ones()).map(|(operand, _)| operand)
    }

    pub fn cast_source(&self, value: Value, op: CastOp) -> Option<Value> {
        self.match_op(value, Op::Cast(op)).map(|[source]| source)
    }

    pub fn extended(&self, value: Value) -> Option<(CastOp, Value)> {
        match self.expr(value)? {
            (Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)), &[source]) => Some((op, source)),
            _ => None,
        }
    }

    /// Exchanges the odds of the two ways of a branch or a select.
    pub fn swap_odds(&mut self) {
        let inst = self.inst;
        self.notes.branch_weights.get_mut(&inst).into_iter().for_each(|weights| weights.reverse());
    }
}
