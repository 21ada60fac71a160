//! Lane-wise arithmetic that takes more than a row of the table, or that takes in its operands' work.

use ir::{BinOp, CastOp, Op, Type, UnOp, Value};
use isel::machine::Reg;

use super::{apply, form_for, intrinsics, is_zero, on_bytes};
use crate::aarch64::forms::*;
use crate::aarch64::{Form, Selector};

/// Half a register of lanes that are extended to twice their width, or more.
#[derive(Clone, Copy)]
struct Extended {
    source: Value,
    is_signed: bool,
    is_upper: bool,
}

impl Extended {
    fn of(sel: &Selector, value: Value) -> Option<Self> {
        let (Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)), &[narrow]) = sel.func.expr(value)? else { return None };
        let whole = sel.upper_half_of(narrow);
        Some(Self { source: whole.unwrap_or(narrow), is_signed: op == CastOp::SExt, is_upper: whole.is_some() })
    }

    /// One that an instruction on `value` can do on the way.
    fn doubled(sel: &Selector, value: Value) -> Option<Self> {
        let extended = Self::of(sel, value)?;
        (2 * sel.func.ty(extended.source).element_bits() == sel.func.ty(value).element_bits()).then_some(extended)
    }

    fn pair(sel: &Selector, a: Value, b: Value) -> Option<[Self; 2]> {
        let (a, b) = (Self::doubled(sel, a)?, Self::doubled(sel, b)?);
        ((a.is_signed, a.is_upper) == (b.is_signed, b.is_upper)).then_some([a, b])
    }

    fn form(self, sel: &Selector, forms: &'static Widening) -> &'static Form {
        forms[usize::from(self.is_signed)][usize::from(self.is_upper)].of(sel.func.ty(self.source).element())
    }
}

pub fn extend(sel: &mut Selector, result: Value) -> Reg {
    let extended = Extended::of(sel, result).expect("it is an extension");
    let source = sel.reg(extended.source);
    let first = sel.emit(extended.form(sel, &SHLL), (source, 0));
    let widths = sel.func.ty(extended.source).element_bits().ilog2() + 1..sel.func.ty(result).element_bits().ilog2();
    widths
        .fold(first, |reg, log2| sel.emit(SHLL[usize::from(extended.is_signed)][0].of(Type::int(1 << log2)), (reg, 0)))
}

/// `None` if the table's plain instruction is the best.
pub fn binary(sel: &mut Selector, op: BinOp, a: Value, b: Value) -> Option<Reg> {
    use BinOp::*;
    let ty = sel.func.ty(a);
    Some(match op {
        And if let Some(inverse) = sel.complemented(a) => on_bytes(sel, &VECTOR_BIC, &[b, inverse]),
        And if let Some(inverse) = sel.complemented(b) => on_bytes(sel, &VECTOR_BIC, &[a, inverse]),
        And => on_bytes(sel, &VECTOR_AND, &[a, b]),
        Or => on_bytes(sel, &VECTOR_ORR, &[a, b]),
        Xor if sel.is_all_ones(b) => on_bytes(sel, &VECTOR_NOT, &[a]),
        Xor => on_bytes(sel, &VECTOR_EOR, &[a, b]),
        Shl | LShr | AShr => return shift(sel, op, a, b),
        Add | Sub | Mul if let Some([a, b]) = Extended::pair(sel, a, b) => {
            apply(sel, a.form(sel, [&ADDL, &SUBL, &MULL][op as usize - Add as usize]), &[a.source, b.source])
        }
        Add => return accumulate(sel, a, b).or_else(|| accumulate(sel, b, a)),
        Sub if is_zero(sel, a) => apply(sel, VECTOR_NEG.of(ty), &[b]),
        Sub if let Some((Op::Binary(Mul), &[x, y])) = sel.foldable(b) => apply(sel, MLA[1].with_lanes(ty)?, &[a, x, y]),
        Mul if ty.element() == Type::I64 => multiply_halves(sel, a, b),
        _ => return None,
    })
}

/// `sum + term`, if one instruction also computes `term`.
fn accumulate(sel: &mut Selector, sum: Value, term: Value) -> Option<Reg> {
    if let Some(extended) = Extended::doubled(sel, term) {
        return Some(apply(sel, extended.form(sel, &ADDW), &[sum, extended.source]));
    }
    let (Op::Binary(BinOp::Mul), &[a, b]) = sel.foldable(term)? else { return None };
    Some(match Extended::pair(sel, a, b) {
        Some([a, b]) => apply(sel, a.form(sel, &MLAL), &[sum, a.source, b.source]),
        None => apply(sel, MLA[0].with_lanes(sel.func.ty(sum))?, &[sum, a, b]),
    })
}

/// There is no product of 64-bit lanes, so it is that of their low halves plus the two cross products.
fn multiply_halves(sel: &mut Selector, a: Value, b: Value) -> Reg {
    let (a, b, quarters) = (sel.reg(a), sel.reg(b), Type::I32.vector(4));
    let swapped = sel.emit(REVERSE_LANES[2].of(quarters), (b,));
    let crossed = sel.emit(form_for(Op::Binary(BinOp::Mul), quarters).expect("NEON has it"), (a, swapped));
    let summed = sel.emit(intrinsics::named("uaddlp").expect("NEON has it").of(quarters), (crossed,));
    let high = sel.emit(VECTOR_SHL.of(Type::I64), (summed, 32));
    let [a, b] = [a, b].map(|factor| sel.emit(UZP[0].of(quarters), (factor, factor)));
    sel.emit(MLAL[0][0].of(Type::I32), (high, a, b))
}

/// A shift to the right by a register is one to the left by its negation.
fn shift(sel: &mut Selector, op: BinOp, value: Value, amount: Value) -> Option<Reg> {
    let ty = sel.func.ty(value);
    let (by_constant, by_register) = match op {
        BinOp::Shl => (&VECTOR_SHL, None),
        BinOp::LShr => (&USHR, intrinsics::named("ushl")),
        _ => (&SSHR, intrinsics::named("sshl")),
    };
    let value = sel.reg(value);
    Some(match sel.constant_amount(amount) {
        Some(0) => value,
        Some(amount) => sel.emit(by_constant.of(ty), (value, amount)),
        None => {
            let (forms, negated) = (by_register?, apply(sel, VECTOR_NEG.of(ty), &[amount]));
            sel.emit(forms.of(ty), (value, negated))
        }
    })
}

pub fn fused(sel: &mut Selector, a: Value, b: Value, addend: Value) -> Reg {
    let [(a, negates_a), (b, negates_b)] = [a, b].map(|factor| match sel.foldable(factor) {
        Some((Op::Unary(UnOp::FNeg), &[inner])) => (inner, true),
        _ => (factor, false),
    });
    apply(sel, FMLA[usize::from(negates_a != negates_b)].of(sel.func.ty(a)), &[addend, a, b])
}
