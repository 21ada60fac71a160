//! The parts of selection that come out the same on every CPU.

use ir::{BinOp, CastOp, Constant, Diagnostic, Op, Result, Type, UnOp, Value};
use smallvec::SmallVec;

use super::Selector;
use crate::code::{Reference, Via};
use crate::machine::{Address, Data, Reg};
use crate::{Native, Target};

/// How many negations and freezes a condition looks through.
const MAX_WRAPPERS: usize = 4;
/// Each frame further out costs a load.
const MAX_FRAME_DEPTH: u64 = 1024;
/// A longer `byval` copy is left to the target.
const MAX_UNROLLED_COPY: u32 = 256;

/// A condition without the negations and freezes around it.
#[derive(Clone, Copy)]
pub struct BareCondition {
    pub value: Value,
    pub is_negated: bool,
    /// Nothing else reads it, so no other copy of its compare is made.
    pub is_exclusive: bool,
}

impl<T: Target> Selector<'_, T> {
    pub fn bare_condition(&self, mut value: Value) -> BareCondition {
        let func = self.func;
        let (mut is_negated, mut is_exclusive) = (false, true);
        for _ in 0..MAX_WRAPPERS {
            is_exclusive &= func.use_count(value) == 1;
            value = match func.expr(value) {
                Some((Op::Binary(BinOp::Xor), &[inner, one])) if func.as_u64(one) == Some(1) => {
                    is_negated ^= true;
                    inner
                }
                // With one reader, it cannot be seen to have two values.
                Some((Op::Unary(UnOp::Freeze), &[inner])) if is_exclusive && self.is_local(value) => inner,
                _ => break,
            };
        }
        BareCondition { value, is_negated, is_exclusive }
    }

    /// A [sum](ir::Function::is_sum) that an addition in a register computes. An `or` of truth values stays logic.
    pub fn is_addition(&self, value: Value) -> bool {
        let func = self.func;
        let is_logic = |inst| func.ty(value) == Type::I1 && func.op(inst) == Op::Binary(BinOp::Or);
        func.def_inst(value).is_some_and(|inst| func.is_sum(inst) && !is_logic(inst))
    }

    /// Skips masks and casts that change none of the bits that a shift of `ty` looks at.
    pub fn shift_amount(&mut self, ty: Type, mut amount: Value) -> Reg {
        let (func, needed) = (self.func, i64::from(ty.bits().max(32) - 1));
        for _ in 0..3 {
            amount = match func.expr(amount).filter(|_| !self.is_wanted(amount)) {
                Some((Op::Binary(BinOp::And), &[inner, mask]))
                    if func.as_i64(mask).is_some_and(|mask| mask & needed == needed) =>
                {
                    inner
                }
                Some((Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc), &[inner]))
                    if func.ty(inner) != Type::I1 =>
                {
                    inner
                }
                _ => break,
            };
        }
        self.reg(amount)
    }

    /// The bits of a constant that holds no address. What is undefined is zero.
    pub fn constant_bits(&self, value: Value) -> u128 {
        match self.func.as_constant(value) {
            Some(Constant::Int(int)) => int.to_u128().expect("it fits a register"),
            Some(&Constant::Float(bits)) => bits,
            Some(Constant::Vector(lanes)) => {
                lanes.iter().rfold(0, |high, &lane| high << self.func.ty(lane).bits() | self.constant_bits(lane))
            }
            Some(Constant::Undef | Constant::Poison) => 0,
            other => unreachable!("{other:?} has no bits yet"),
        }
    }

    /// Read-only memory that holds at least `size` bytes of `bits`, aligned to its size.
    pub fn in_memory(&mut self, bits: u128, size: u32) -> Address {
        let size = size.next_power_of_two().max(4) as usize;
        self.data(Data::Constant(SmallVec::from_slice(&bits.to_le_bytes()[..size])))
    }
}

impl<T: Native> Selector<'_, T> {
    /// What a call of `callee` names, unless it must go through a register.
    pub fn named_callee(&self, callee: Value) -> Option<Reference> {
        self.named(callee, Via::Plt)
    }

    /// What the operand of `llvm.threadlocal.address` names.
    pub fn named_thread_local(&self, variable: Value) -> Reference {
        self.named(variable, Via::TlsDynamic).expect("it names a symbol")
    }

    fn named(&self, pointer: Value, via: Via) -> Option<Reference> {
        let &Constant::Address(symbol, 0) = self.func.as_constant(pointer)? else { return None };
        Some(Reference { symbol, via })
    }

    /// Follows the chain of saved frame pointers from `own`, the function's, for `depth` steps.
    pub fn outer_frame(&mut self, own: Reg, depth: u64) -> Result<Reg> {
        if depth > MAX_FRAME_DEPTH {
            let what = format_args!("looking more than {MAX_FRAME_DEPTH} frames up");
            return Err(Diagnostic::unsupported(self.func.loc(self.root), what));
        }
        (self.machine.frame.wants_frame_pointer, self.machine.frame.links_leaf) = (true, true);
        Ok((0..depth).fold(own, |frame, _| T::load(self, Type::PTR, Address::at(frame))))
    }

    /// Copies a `byval` argument. It must not call `memcpy`, since other arguments are in place already.
    pub(super) fn copy_memory(&mut self, to: Address, from: Address, size: u32) {
        if size > MAX_UNROLLED_COPY {
            let (to, from) = (T::address_of(self, to), T::address_of(self, from));
            return T::copy_in_loop(self, to, from, size);
        }
        let Some(step) = size.checked_ilog2().map(|log2| 1 << log2.min(4)) else { return };
        let ty = if step == 16 { Type::F128 } else { Type::int(8 * step) };
        // The last piece may overlap the one before it.
        for offset in (0..size).step_by(step as usize).map(|offset| offset.min(size - step) as i32) {
            let piece = T::load(self, ty, from.plus(offset));
            T::store(self, ty, piece, to.plus(offset));
        }
    }
}
