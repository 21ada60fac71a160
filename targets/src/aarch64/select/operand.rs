//! What an instruction's last operand can absorb: an immediate, a shift or an extension.

use ir::{BinOp, CastOp, Op, Signedness, TernOp, Type, Value};
use isel::machine::{Arg, Reg};
use smallvec::{SmallVec, smallvec};

use super::memory;
use crate::aarch64::declare::{Arithmetic, Logic};
use crate::aarch64::immediates::{is_addend, low_mask, mask_fields};
use crate::aarch64::operand::{Extension, Shift};
use crate::aarch64::{Form, Selector};

/// A form, with the arguments for its last operand.
pub struct Shaped {
    pub form: &'static Form,
    pub args: SmallVec<[Arg; 3]>,
}

impl Shaped {
    pub fn after(mut self, first: impl Into<Arg>) -> Self {
        self.args.insert(0, first.into());
        self
    }

    pub fn emit(self, sel: &mut Selector) -> Reg {
        sel.emit(self.form, &self.args[..])
    }

    pub fn effect(self, sel: &mut Selector) {
        sel.effect(self.form, &self.args[..]);
    }
}

/// For a place where the zero register may stand.
pub fn or_zero(sel: &mut Selector, value: Value) -> Arg {
    if sel.func.as_u64(value) == Some(0) || sel.is_undefined(value) { Arg::Imm(0) } else { sel.reg(value).into() }
}

/// `adding` or its opposite `subtracting`, with the constant or its negation. They set the flags alike, but for zero.
pub fn addend(ty: Type, constant: i64, adding: &Arithmetic, subtracting: &Arithmetic) -> Option<Shaped> {
    let (forms, size) = (if constant < 0 { subtracting } else { adding }, constant.unsigned_abs());
    is_addend(size).then(|| Shaped { form: forms.imm.of(ty), args: smallvec![Arg::Imm(size as i64)] })
}

/// A constant as the immediate of a logical instruction. A narrow one may have anything above it.
pub fn mask(sel: &Selector, value: Value) -> Option<i64> {
    let bits = sel.func.ty(value).bits().max(32);
    let mut extended = [sel.func.as_u64(value)?, sel.func.as_i64(value)? as u64 & low_mask(bits)].into_iter();
    extended.find(|&mask| mask_fields(mask, bits).is_some()).map(|mask| mask as i64)
}

pub fn for_arithmetic(sel: &mut Selector, forms: &Arithmetic, value: Value) -> Shaped {
    let ty = sel.func.ty(value);
    let (scaled, shift) = left_shifted(sel, value);
    match paying_extension(sel, scaled).filter(|_| shift <= Extension::MAX_SHIFT) {
        Some((narrow, kind)) => Shaped {
            form: forms.extended.of(ty),
            args: smallvec![sel.reg(narrow).into(), kind.shifted_by(shift).into()],
        },
        None => match shifted(sel, value).filter(|&(_, kind, _)| kind != Shift::Rotate) {
            Some((value, kind, amount)) => {
                Shaped { form: forms.shifted.of(ty), args: smallvec![sel.reg(value).into(), kind.by(amount).into()] }
            }
            None => Shaped { form: forms.reg.of(ty), args: smallvec![or_zero(sel, value)] },
        },
    }
}

pub fn for_logic(sel: &mut Selector, forms: &Logic, value: Value) -> Shaped {
    let ty = sel.func.ty(value);
    match shifted(sel, value) {
        Some((value, kind, amount)) => {
            Shaped { form: forms.shifted.of(ty), args: smallvec![sel.reg(value).into(), kind.by(amount).into()] }
        }
        None => Shaped { form: forms.reg.of(ty), args: smallvec![or_zero(sel, value)] },
    }
}

/// Whether exchanging two operands puts the one that folds better second.
pub fn should_swap(sel: &Selector, a: Value, b: Value) -> bool {
    let folds = |value| shifted(sel, value).is_some() || paying_extension(sel, value).is_some();
    let is_constant = |value| sel.func.as_int(value).is_some();
    !is_constant(b) && (is_constant(a) || folds(a) && !folds(b))
}

/// The operands of a commutative operation, with the one that folds better second.
pub fn ordered(sel: &Selector, a: Value, b: Value) -> (Value, Value) {
    if should_swap(sel, a, b) { (b, a) } else { (a, b) }
}

/// A shift or a rotation by a constant, which has no other user.
pub fn shifted(sel: &Selector, value: Value) -> Option<(Value, Shift, u32)> {
    let ((op, args), bits) = (sel.foldable(value)?, sel.func.ty(value).bits());
    let amount = sel.func.as_u64(*args.last()?).filter(|&amount| (1..bits.into()).contains(&amount))? as u32;
    Some(match op {
        Op::Binary(BinOp::Shl) => (args[0], Shift::Left, amount),
        Op::Binary(BinOp::LShr) => (args[0], Shift::Right, amount),
        Op::Binary(BinOp::AShr) => (args[0], Shift::SignedRight, amount),
        Op::Ternary(TernOp::Fshr) if args[0] == args[1] => (args[0], Shift::Rotate, amount),
        Op::Ternary(TernOp::Fshl) if args[0] == args[1] => (args[0], Shift::Rotate, bits - amount),
        _ => return None,
    })
}

/// `value` as another one shifted left, if only by zero.
pub fn left_shifted(sel: &Selector, value: Value) -> (Value, u32) {
    match shifted(sel, value) {
        Some((inner, Shift::Left, amount)) => (inner, amount),
        _ => (value, 0),
    }
}

/// The value whose low 8, 16 or 32 bits `value` extends, by a cast or by a mask.
pub fn extension(sel: &Selector, value: Value) -> Option<(Value, Extension)> {
    let func = sel.func;
    let (narrow, bits, signedness) = match func.expr(value)? {
        (Op::Cast(CastOp::ZExt), &[narrow]) => (narrow, func.ty(narrow).bits(), Signedness::Unsigned),
        (Op::Cast(CastOp::SExt), &[narrow]) => (narrow, func.ty(narrow).bits(), Signedness::Signed),
        (Op::Binary(BinOp::And), &[wide, mask]) => {
            let bits = func.as_u64(mask).filter(|&mask| mask & mask.wrapping_add(1) == 0)?.count_ones();
            (wide, bits, Signedness::Unsigned)
        }
        _ => return None,
    };
    let is_extension = matches!(bits, 8 | 16 | 32) && bits < func.ty(value).bits();
    is_extension.then(|| (narrow, Extension { from: Type::int(bits), signedness }))
}

/// An extended operand takes a cycle more, so it is for extensions that would otherwise be an instruction.
pub fn paying_extension(sel: &Selector, value: Value) -> Option<(Value, Extension)> {
    let is_free = |(narrow, kind): (Value, Extension)| {
        sel.func.ty(narrow) == kind.from && comes_extended(sel, narrow, kind.signedness)
    };
    extension(sel, value).filter(|&found| sel.foldable(value).is_some() && !is_free(found))
}

/// Whether the instruction that makes `value` is likely to extend it.
pub fn comes_extended(sel: &Selector, value: Value, signedness: Signedness) -> bool {
    match sel.func.expr(value) {
        Some((Op::Load(_), _)) => memory::natural_extension(sel, value) == signedness,
        Some((Op::Binary(_) | Op::Unary(_) | Op::Select | Op::Phi, _)) => {
            sel.func.ty(value) == Type::I32 && signedness == Signedness::Unsigned
        }
        _ => false,
    }
}
