//! Foresees what selection will make of each instruction, and gives it that cost.
//!
//! Like selection it goes backwards, so a user decides which of its operands it absorbs.

use ir::BinOp::{self, *};
use ir::{CastOp, Function, Intrinsic, Op, POINTER_BITS, TernOp, Type, UnOp};

use super::estimate::{self, MUL_WIDE};
use super::graph::{Graph, Input};
use super::{Cost, Folds, Predictability};
use crate::Context;

const OFFSET: Type = Type::int(POINTER_BITS);
/// The largest shift that an add or an address absorbs.
const MAX_SCALE_SHIFT: u32 = 3;

pub(super) fn assign_costs(func: &Function, cx: &Context, graph: &mut Graph) {
    let mut forecast = Forecast { func, cx, graph };
    for node in (0..forecast.graph.nodes.len()).rev() {
        if forecast.graph.nodes[node].is_live && !forecast.graph.nodes[node].is_folded {
            forecast.graph.nodes[node].cost = forecast.cost(node);
        }
    }
}

struct Forecast<'a> {
    func: &'a Function,
    cx: &'a Context<'a>,
    graph: &'a mut Graph,
}

impl Forecast<'_> {
    fn cost(&mut self, node: usize) -> Cost {
        let (op, step) = (self.graph.nodes[node].op, self.graph.nodes[node].step);
        let result = || self.func.ty(self.func.result(step.inst));
        match op {
            Op::Phi | Op::Pack | Op::Unpack | Op::Unary(UnOp::Freeze) | Op::InlineAsm(_) | Op::Alloca { .. } => {
                Cost::FREE
            }
            Op::Jump | Op::Return | Op::Unreachable | Op::LandingPad { .. } => Cost::FREE,
            Op::Intrinsic(Intrinsic::Assume | Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => Cost::FREE,
            Op::Intrinsic(_) | Op::Fence { .. } | Op::VaArg => self.of(op, self.cx.target.word()),
            Op::Call(_) | Op::Invoke(_) | Op::Resume | Op::MemCopy(_) | Op::MemMove(_) | Op::MemSet(_) => {
                estimate::of_call(self.cx)
            }
            Op::Branch | Op::Switch | Op::IndirectBr => self.branch(node),
            Op::Select if step.odds.is_some_and(|odds| odds.predictability == Predictability::Shared) => Cost::FREE,
            Op::Select if step.odds.is_some() => self.branch(node),
            Op::Select | Op::AtomicRmw(..) | Op::CmpXchg(_) => self.of(op, result()),
            Op::Load(_) => self.access(node, 0, result()),
            Op::Store(_) => self.access(node, 1, self.operand_type(node)),
            Op::PtrAdd { stride } => self.pointer_add(node, stride),
            Op::Cast(op) => self.cast(node, op, result()),
            Op::Binary(op) => self.binary(node, op),
            Op::Ternary(TernOp::Fshl | TernOp::Fshr) if self.input(node, 0).value == self.input(node, 1).value => {
                self.of(Op::Binary(Shl), result())
            }
            Op::AddCarry if self.adds_to_product(node) => Cost::FREE,
            Op::ICmp(_) | Op::FCmp(_) | Op::Overflow(_) | Op::AddCarry | Op::SubBorrow | Op::MulWide(_) => {
                self.absorb_load(node);
                self.of(op, self.operand_type(node))
            }
            _ => self.of(op, self.operand_type(node)),
        }
    }

    fn branch(&mut self, node: usize) -> Cost {
        if let Some(compare) = self.graph.exclusive(self.input(node, 0))
            && let op @ Op::ICmp(_) = self.graph.nodes[compare].op
            && self.folds(Folds::COMPARE_BRANCH)
            && self.operand_type(compare).bits() <= self.cx.target.word().bits()
        {
            self.absorb_load(compare);
            self.fold(compare, self.of(op, self.operand_type(compare)).only_latency());
        }
        self.of(Op::Branch, Type::I1)
    }

    fn access(&mut self, node: usize, pointer: usize, ty: Type) -> Cost {
        self.use_in_address(self.input(node, pointer), false);
        self.of(self.graph.nodes[node].op, ty)
    }

    fn pointer_add(&mut self, node: usize, stride: u32) -> Cost {
        let (base, index) = (self.input(node, 0), self.input(node, 1));
        let (is_offset, is_indexed) = (self.constant(index).is_some(), self.graph.nodes[node].is_indexed);
        let is_scale = stride.is_power_of_two() && stride.ilog2() <= MAX_SCALE_SHIFT;
        let fits =
            if is_offset { self.folds(Folds::ADDRESS_OFFSET) } else { self.folds(Folds::ADDRESS_INDEX) && !is_indexed };
        if fits && self.is_only_in_addresses(node) {
            self.use_in_address(base, is_indexed || !is_offset);
            if is_offset || is_scale {
                self.use_in_address(index, true);
                return Cost::FREE;
            }
            return self.multiply_by(stride.into(), OFFSET);
        }
        let needs_no_scaling = is_offset || stride == 1 || is_scale && self.folds(Folds::SHIFT_ADD);
        let scaling = if needs_no_scaling { Cost::FREE } else { self.multiply_by(stride.into(), OFFSET) };
        scaling.then(self.of(Op::Binary(Add), self.func.ty(index.value)))
    }

    fn cast(&mut self, node: usize, op: CastOp, to: Type) -> Cost {
        let (from, word, costs) = (self.operand_type(node), self.cx.target.word(), self.cx.costs);
        let is_in_words = |ty: Type| ty.is_int() || ty.is_ptr();
        let is_of_load = self
            .graph
            .exclusive(self.input(node, 0))
            .is_some_and(|def| matches!(self.graph.nodes[def].op, Op::Load(_)));
        // Only the word at the boundary is extended or truncated; the others are there or are not.
        let [low_from, low_to] = [from, to].map(|ty| if ty.is_int() && ty.bits() > word.bits() { word } else { ty });
        let upper_words = if op == CastOp::SExt && to != low_to { self.of(Op::Binary(AShr), word) } else { Cost::FREE };
        let is_free = match op {
            CastOp::PtrToInt | CastOp::IntToPtr | CastOp::AddrSpaceCast => true,
            CastOp::Bitcast => is_of_load || is_in_words(from) == is_in_words(to),
            CastOp::Trunc | CastOp::ZExt | CastOp::SExt if low_from == low_to => true,
            _ => {
                costs.is_free_on_register(op, low_from, low_to)
                    || is_of_load && costs.is_free_on_load(op, low_from, low_to)
            }
        };
        if is_free { upper_words } else { self.of(Op::Cast(op), low_from).then(upper_words) }
    }

    fn binary(&mut self, node: usize, op: BinOp) -> Cost {
        let (ty, constant) = (self.operand_type(node), self.constant(self.input(node, 1)));
        let is_sum = op == Add || op == Or && self.func.is_sum(self.graph.nodes[node].step.inst);
        match constant {
            Some(_) if is_sum && self.is_only_in_addresses(node) => Cost::FREE,
            Some(shift) if op == Shl && shift <= MAX_SCALE_SHIFT.into() && self.is_only_in_addresses(node) => {
                Cost::FREE
            }
            Some(shift) if op.is_shift() && ty.bits() > self.cx.target.word().bits() => self.shift_words(op, ty, shift),
            Some(factor) if op == Mul => self.multiply_by(factor, ty),
            Some(divisor) if op.is_division() && ty.bits() <= self.cx.target.word().bits() => {
                self.divide_by(op, divisor, ty)
            }
            _ if ty == Type::I1 => self.logic_on_conditions(node, op),
            _ if op == Mul
                && let Some(cost) = self.widening_multiply(node, ty) =>
            {
                cost
            }
            _ => {
                if !(op.is_shift() || is_sum && (self.absorb_shift(node, ty) || self.absorb_condition(node, ty))) {
                    self.absorb_load(node);
                }
                self.of(Op::Binary(op), ty)
            }
        }
    }

    fn multiply_by(&self, factor: u64, ty: Type) -> Cost {
        let shift = if factor.is_multiple_of(2) { self.of(Op::Binary(Shl), ty) } else { Cost::FREE };
        match factor.checked_shr(factor.trailing_zeros()) {
            Some(1) => shift,
            Some(3 | 5 | 9) if self.folds(Folds::SHIFT_ADD) => self.of(Op::Binary(Add), ty).then(shift),
            _ => self.of(Op::Binary(Mul), ty),
        }
    }

    fn divide_by(&self, op: BinOp, divisor: u64, ty: Type) -> Cost {
        let fits_twice = 2 * ty.bits() <= self.cx.target.word().bits();
        let product = if fits_twice { self.of(Op::Binary(Mul), self.cx.target.word()) } else { self.of(MUL_WIDE, ty) };
        let sequence = |ops: &[BinOp]| ops.iter().fold(Cost::FREE, |sum, &op| sum.then(self.of(Op::Binary(op), ty)));
        let quotient = match op {
            UDiv | URem if divisor.is_power_of_two() => return sequence(&[if op == UDiv { LShr } else { And }]),
            SDiv | SRem if divisor.is_power_of_two() => sequence(&[AShr, LShr, Add, AShr]),
            UDiv | URem => product.then(sequence(&[LShr])),
            _ => product.then(sequence(&[AShr, Add])),
        };
        if matches!(op, UDiv | SDiv) {
            quotient
        } else {
            quotient.then(self.multiply_by(divisor, ty)).then(sequence(&[Sub]))
        }
    }

    /// Whole words move for nothing.
    fn shift_words(&self, op: BinOp, ty: Type, shift: u64) -> Cost {
        let word = self.cx.target.word();
        let left = u64::from(ty.bits()).saturating_sub(shift).div_ceil(word.bits().into()) as u32;
        match shift % u64::from(word.bits()) {
            0 if op != AShr => Cost::FREE,
            _ if left <= 1 => self.of(Op::Binary(op), word),
            _ => self.of(Op::Ternary(TernOp::Fshl), word).times(left),
        }
    }

    /// A double-word product of two extended words is one instruction.
    fn widening_multiply(&self, node: usize, ty: Type) -> Option<Cost> {
        let word = self.cx.target.word();
        let is_extended = |input: &Input| match self.func.expr(input.value) {
            Some((Op::Cast(CastOp::ZExt | CastOp::SExt), &[narrow])) => self.func.ty(narrow).bits() <= word.bits(),
            _ => false,
        };
        let is_double_word = ty == Type::int(2 * word.bits());
        (is_double_word && self.graph.inputs(node).iter().all(is_extended)).then(|| self.of(MUL_WIDE, word))
    }

    /// Each condition must first be made a number.
    fn logic_on_conditions(&self, node: usize, op: BinOp) -> Cost {
        let is_condition =
            |input: &&Input| input.node.is_some_and(|def| !matches!(self.graph.nodes[def].op, Op::Binary(_) | Op::Phi));
        let numbers = match self.graph.inputs(node).iter().filter(is_condition).count() {
            0 => Cost::FREE,
            count => self.of(Op::Cast(CastOp::ZExt), Type::I1).times(count as u32),
        };
        numbers.then(self.of(Op::Binary(op), Type::I1))
    }

    /// Whether the node adds to the high half of a product, with the carry of an addition to the low half. That
    /// addition is then free as well.
    fn adds_to_product(&mut self, node: usize) -> bool {
        let product_in = |step: usize, half: usize| {
            let is_half = |input: &Input, def: usize| {
                let product = &self.graph.nodes[def];
                matches!(product.op, Op::MulWide(_))
                    && product.uses == 2
                    && self.func.results(product.step.inst).at(half) == input.value
            };
            self.graph.inputs(step).iter().find_map(|input| input.node.filter(|&def| is_half(input, def)))
        };
        let low =
            self.graph.inputs(node).get(2).and_then(|carry| carry.node).filter(|_| self.folds(Folds::MULTIPLY_ADD));
        let low = low.filter(|&low| product_in(node, 1).is_some_and(|product| product_in(low, 0) == Some(product)));
        low.inspect(|&low| self.fold(low, Cost::FREE)).is_some()
    }

    fn absorb_shift(&mut self, node: usize, ty: Type) -> bool {
        let is_small_shift = |&def: &usize| {
            self.graph.nodes[def].op == Op::Binary(Shl)
                && self.constant(self.input(def, 1)).is_some_and(|shift| shift <= MAX_SCALE_SHIFT.into())
        };
        let applies = self.folds(Folds::SHIFT_ADD) && ty.is_int() && ty.bits() <= self.cx.target.word().bits();
        let shift = self.exclusive_operands(node).find(is_small_shift).filter(|_| applies);
        shift.inspect(|&shift| self.fold(shift, Cost::FREE)).is_some()
    }

    fn absorb_condition(&mut self, node: usize, ty: Type) -> bool {
        let is_number_of_flag = |&def: &usize| {
            let sets_flags = |source: usize| {
                let op = self.graph.nodes[source].op;
                matches!(op, Op::ICmp(_) | Op::FCmp(_) | Op::Overflow(_) | Op::AddCarry | Op::SubBorrow)
            };
            self.graph.nodes[def].op == Op::Cast(CastOp::ZExt)
                && self.operand_type(def) == Type::I1
                && self.input(def, 0).node.is_some_and(sets_flags)
        };
        let applies = self.folds(Folds::CONDITION_ADD) && ty.is_int() && ty.bits() <= self.cx.target.word().bits();
        let number = applies.then(|| self.exclusive_operands(node).find(is_number_of_flag)).flatten();
        number.inspect(|&number| self.fold(number, Cost::FREE)).is_some()
    }

    fn absorb_load(&mut self, node: usize) {
        let is_load = |&def: &usize| matches!(self.graph.nodes[def].op, Op::Load(access) if access.is_simple());
        let load = self.exclusive_operands(node).find(is_load);
        if let Some(load) = load.filter(|_| self.folds(Folds::LOAD_OPERAND)) {
            self.graph.nodes[load].is_fused = true;
        }
    }

    fn exclusive_operands(&self, node: usize) -> impl Iterator<Item = usize> {
        self.graph.inputs(node).iter().filter_map(|&input| self.graph.exclusive(input))
    }

    fn fold(&mut self, node: usize, left: Cost) {
        (self.graph.nodes[node].is_folded, self.graph.nodes[node].cost) = (true, left);
    }

    fn use_in_address(&mut self, input: Input, is_indexed: bool) {
        if let Some(node) = input.node {
            self.graph.nodes[node].address_uses += 1;
            self.graph.nodes[node].is_indexed |= is_indexed;
        }
    }

    fn is_only_in_addresses(&self, node: usize) -> bool {
        self.graph.nodes[node].address_uses == self.graph.nodes[node].uses
    }

    fn input(&self, node: usize, index: usize) -> Input {
        self.graph.inputs(node)[index]
    }

    fn operand_type(&self, node: usize) -> Type {
        self.func.ty(self.input(node, 0).value)
    }

    fn constant(&self, input: Input) -> Option<u64> {
        self.func.as_u64(input.value)
    }

    fn folds(&self, fold: Folds) -> bool {
        self.cx.costs.folds.contains(fold)
    }

    fn of(&self, op: Op, ty: Type) -> Cost {
        estimate::of_operation(self.cx, op, ty)
    }
}
