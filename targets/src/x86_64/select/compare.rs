//! Conditions. A compare is emitted anew right before each user, which reads it from the flags.

use ir::{BinOp, CastOp, FloatPredicate, IntPredicate, Op, Type, Value};
use isel::machine::{Arg, BareCondition, Cond, Reg};

use super::{float, operand, x87};
use crate::x86_64::Selector;
use crate::x86_64::forms::*;
use crate::x86_64::regs::cc;

/// Sets the flags, and gives the condition that holds if `value` is true. The next instruction must read it.
pub fn condition(sel: &mut Selector, value: Value) -> Cond {
    let BareCondition { value, is_negated, is_exclusive } = sel.bare_condition(value);
    let cond = compute(sel, value, is_exclusive).unwrap_or_else(|| {
        let boolean = sel.reg(value);
        sel.effect(&RESTORE_NONZERO, (boolean, cc::NOT_EQUAL));
        cc::NOT_EQUAL
    });
    if is_negated { cond.inverse() } else { cond }
}

/// Selects a compare whose result is wanted in a register.
pub fn boolean(sel: &mut Selector, value: Value) -> Reg {
    let cond = compute(sel, value, true).expect("it is a compare");
    sel.emit(&SETCC, (cond,))
}

/// Compares in the given order, so that a borrow is in the carry flag.
pub fn subtract(sel: &mut Selector, a: Value, b: Value) {
    let ty = sel.func.ty(a);
    let (forms, inputs) = match operand::immediate(sel, b) {
        Some(b) => (&CMP_IMM, (operand::exact(sel, a), b.into())),
        None => (&CMP, (sel.reg(a).into(), operand::exact(sel, b))),
    };
    sel.effect(forms.of(ty), inputs);
}

/// `is_exclusive` says that no other copy of the compare is made, so that it may take over its operands' loads.
fn compute(sel: &mut Selector, value: Value, is_exclusive: bool) -> Option<Cond> {
    let mut compare = Compare { sel, folds_loads: is_exclusive };
    Some(match compare.sel.func.expr(value)? {
        (Op::ICmp(predicate), &[a, b]) => compare.integers(predicate, a, b),
        (Op::FCmp(predicate), &[a, b]) => compare.floats(predicate, a, b),
        (Op::Cast(CastOp::Trunc), &[wide]) => compare.test_mask(wide, 1),
        _ => return None,
    })
}

struct Compare<'s, 'a> {
    sel: &'s mut Selector<'a>,
    folds_loads: bool,
}

impl Compare<'_, '_> {
    fn operand(&mut self, value: Value) -> Arg {
        if self.folds_loads { operand::exact(self.sel, value) } else { self.sel.reg(value).into() }
    }

    fn integers(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Cond {
        use IntPredicate::*;
        let ty = self.sel.func.ty(a);
        match (predicate, operand::immediate(self.sel, b)) {
            _ if operand::should_swap(self.sel, a, b) => self.integers(predicate.swapped(), b, a),
            (Eq | Ne, Some(0)) if let Some(nonzero) = self.test_and(a) => {
                if predicate == Ne {
                    nonzero
                } else {
                    nonzero.inverse()
                }
            }
            (Sgt, Some(-1)) => self.with_immediate(Sge, a, 0),
            (Slt, Some(1)) => self.with_immediate(Sle, a, 0),
            (_, Some(b)) => self.with_immediate(predicate, a, b),
            (_, None) => {
                let inputs = (self.sel.reg(a), self.operand(b));
                self.sel.effect(CMP.of(ty), inputs);
                cc::of(predicate)
            }
        }
    }

    fn with_immediate(&mut self, predicate: IntPredicate, a: Value, b: i64) -> Cond {
        let (ty, a) = (self.sel.func.ty(a), self.operand(a));
        self.sel.effect(CMP_IMM.of(ty), (a, b));
        cc::of(predicate)
    }

    /// Tests an `and` without computing it. The condition holds if it is not zero.
    fn test_and(&mut self, value: Value) -> Option<Cond> {
        let (Op::Binary(BinOp::And), &[a, b]) = self.sel.foldable(value)? else { return None };
        let (func, (a, b)) = (self.sel.func, operand::ordered(self.sel, a, b));
        let ty = func.ty(value);
        if let Some((bits, index)) = self.bit_test(a, b).or(self.bit_test(b, a)).filter(|_| ty.bits() >= 32) {
            let inputs = (self.sel.reg(bits), self.sel.shift_amount(ty, index));
            self.sel.effect(BT.of(ty), inputs);
            return Some(cc::CARRY);
        }
        Some(match func.as_u64(b) {
            Some(mask @ ..=0xffff_ffff) => self.test_mask(a, mask as u32),
            Some(mask) if mask.is_power_of_two() => {
                let bits = self.sel.reg(a);
                self.sel.effect(&BT64_IMM, (bits, i64::from(mask.ilog2())));
                cc::CARRY
            }
            _ => {
                let (forms, inputs) = match operand::immediate(self.sel, b) {
                    Some(mask) => (&TEST_IMM, (self.operand(a), Arg::Imm(mask))),
                    None => (&TEST, (self.operand(b), self.sel.reg(a).into())),
                };
                self.sel.effect(forms.of(ty), inputs);
                cc::NOT_EQUAL
            }
        })
    }

    /// The bits and the index, if `a & b` is `(bits >> index) & 1` or `(1 << index) & bits`.
    fn bit_test(&self, a: Value, b: Value) -> Option<(Value, Value)> {
        let func = self.sel.func;
        let (bits, index) = match self.sel.foldable(a)? {
            (Op::Binary(BinOp::LShr), &[bits, index]) if func.as_u64(b) == Some(1) => (bits, index),
            (Op::Binary(BinOp::Shl), &[one, index]) if func.as_u64(one) == Some(1) => (b, index),
            _ => return None,
        };
        func.as_constant(index).is_none().then_some((bits, index))
    }

    /// Reads no more of `value` than the mask covers.
    fn test_mask(&mut self, value: Value, mask: u32) -> Cond {
        let ty = Type::int(if mask <= 0xff { 8 } else { self.sel.func.ty(value).bits().min(32) });
        let value = self.operand(value);
        let unused = 64 - ty.bits();
        self.sel.effect(TEST_IMM.of(ty), (value, i64::from(mask) << unused >> unused));
        cc::NOT_EQUAL
    }

    /// An unordered compare sets the zero, parity and carry flags.
    fn floats(&mut self, predicate: FloatPredicate, a: Value, b: Value) -> Cond {
        use FloatPredicate::*;
        let cond = match predicate {
            Olt | Ole => return self.floats(predicate.swapped(), b, a),
            Ugt | Uge | Ult | Ule | Ueq | Ord | Une | True => return self.floats(predicate.inverse(), a, b).inverse(),
            Ogt => cc::ABOVE,
            Oge => cc::ABOVE_OR_EQUAL,
            One => cc::NOT_EQUAL,
            Uno => cc::PARITY,
            Oeq | False => cc::EQUAL,
        };
        let ty = self.sel.func.ty(a);
        if ty == Type::F80 {
            x87::compare(self.sel, a, b);
        } else {
            let inputs =
                (self.sel.reg(a), if self.folds_loads { float::operand(self.sel, b) } else { self.sel.reg(b).into() });
            self.sel.effect(UCOMI.of(ty), inputs);
        }
        match predicate {
            Oeq => self.both(cond, cc::PARITY.inverse()),
            False => self.both(cond, cond.inverse()),
            _ => cond,
        }
    }

    fn both(&mut self, first: Cond, second: Cond) -> Cond {
        let saved = (self.sel.emit(&SETCC, (first,)), self.sel.emit(&SETCC, (second,)));
        self.sel.effect(TEST.of(Type::I8), saved);
        cc::NOT_EQUAL
    }
}
