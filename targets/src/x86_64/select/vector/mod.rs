//! Vectors of up to 128 bits, in SSE2 to SSE4.2. A shorter one is in the low lanes, and the rest of its register is
//! arbitrary.

mod arithmetic;
mod casts;
mod lanes;
mod masks;
mod shuffle;

use ir::{BinOp, CastOp, IntPredicate, MaskOp, Op, TernOp, Type, UnOp, Value};
use isel::legality::Operation;
use isel::machine::{Arg, Reg};

pub use arithmetic::{multiply_wide, shift_forms};
pub use masks::blend;

use super::{address, optional};
use crate::x86_64::forms::*;
use crate::x86_64::{Features, Form, Selector, X86_64};

/// For an operation whose result or first operand is a vector.
pub fn supports(target: &X86_64, Operation { op, result: ty, operand }: Operation) -> bool {
    // Garbage in the other lanes could take a slow path, or raise exceptions that the program never asked for.
    let is_whole = ty.bits() == 128;
    match op {
        Op::Load(access) | Op::Store(access) => access.atomic.is_none(),
        Op::Select => operand == Type::I1,
        Op::Binary(op) if op.is_shift() && operand.is_vector() => {
            target.has(Features::AVX2) && shift_forms(op).each.get(ty).is_some()
        }
        Op::Binary(op) if op.is_shift() => op != BinOp::AShr || operand != Type::I64,
        Op::Binary(BinOp::FDiv) | Op::Unary(UnOp::Sqrt) => is_whole,
        Op::Binary(op) => op == BinOp::Mul || arithmetic::binary_form(target, op, ty).is_some(),
        Op::Unary(UnOp::Abs) => target.has(Features::SSSE3) && PABS.get(ty).is_some(),
        Op::Unary(_) | Op::Ternary(TernOp::Fma | TernOp::FMulAdd) => optional::supports(target, op),
        Op::MulWide(_) => ty.element() == Type::I16,
        Op::Mask(MaskOp::ICmp(predicate)) => matches!(predicate, IntPredicate::Eq | IntPredicate::Sgt),
        Op::Mask(MaskOp::FCmp(predicate)) => masks::float_test(predicate).is_some(),
        Op::Cast(op) => casts::supports(op, operand, ty),
        _ => matches!(op, Op::Mask(_) | Op::ShuffleVector | Op::ExtractElement | Op::InsertElement),
    }
}

/// The register for `result`, unless it is computed as a scalar would be.
pub fn expression(sel: &mut Selector, result: Value) -> Option<Reg> {
    let ty = sel.func.ty(result);
    Some(match sel.func.expr(result)? {
        (Op::ExtractElement, &[vector, lane]) => lanes::extract(sel, vector, lane),
        (Op::Mask(MaskOp::Bits), &[mask]) => masks::bits(sel, mask),
        _ if !ty.is_vector() => return None,
        (Op::Binary(op), &[value, amount]) if op.is_shift() => arithmetic::shift(sel, op, value, amount),
        (Op::Binary(op), &[a, b]) => arithmetic::binary(sel, op, a, b),
        (Op::Unary(op), &[value]) => unary(sel, if op == UnOp::Abs { PABS.of(ty) } else { PACKED_SQRT.of(ty) }, value),
        (Op::Mask(MaskOp::ICmp(predicate)), &[a, b]) => masks::compare_ints(sel, predicate, a, b),
        (Op::Mask(MaskOp::FCmp(predicate)), &[a, b]) => masks::compare_floats(sel, predicate, a, b),
        (Op::Mask(_), &[mask, then, otherwise]) => masks::select(sel, mask, then, otherwise),
        (Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)), &[value]) => casts::extend(sel, op, value, ty),
        (Op::Cast(op), &[value]) => casts::convert(sel, op, value, ty)?,
        (Op::ShuffleVector, _) => shuffle::select(sel, result),
        (Op::InsertElement, _) => lanes::insert(sel, result),
        _ => return None,
    })
}

/// For an instruction that reads 16 bytes, which must be aligned if they are in memory.
pub fn operand(sel: &mut Selector, value: Value) -> Arg {
    match (sel.vector_bits(value), aligned_load(sel, value)) {
        (Some(bits), _) if bits != 0 && !sel.is_all_ones(value) && !sel.is_in_loop() => in_pool(sel, bits),
        (_, Some(pointer)) => address::of(sel, pointer).into(),
        _ => sel.reg(value).into(),
    }
}

fn aligned_load(sel: &Selector, value: Value) -> Option<Value> {
    let loaded = sel
        .foldable(value)
        .map_or(value, |expr| if let (Op::Cast(CastOp::Bitcast), &[source]) = expr { source } else { value });
    let (Op::Load(access), _) = sel.func.expr(loaded)? else { return None };
    sel.foldable_load(loaded).filter(|_| access.align.bytes() >= 16 && sel.func.ty(loaded).bits() == 128)
}

fn in_pool(sel: &mut Selector, bits: u128) -> Arg {
    sel.in_memory(bits, 16).into()
}

/// `lane` in every lane of `bits` bits.
fn repeated(lane: u64, bits: u32) -> u128 {
    u128::MAX / ((1 << bits) - 1) * u128::from(lane)
}

fn and_bits(sel: &mut Selector, value: Reg, mask: u128) -> Reg {
    let mask = in_pool(sel, mask);
    sel.emit(&ANDPS, (value, mask))
}

fn unary(sel: &mut Selector, form: &'static Form, value: Value) -> Reg {
    let input = operand(sel, value);
    sel.emit(form, (input,))
}

/// A two-operand form, which reads from memory whichever operand it can.
fn apply(sel: &mut Selector, form: &'static Form, a: Value, b: Value) -> Reg {
    let folds = |value| sel.vector_bits(value).is_some() || aligned_load(sel, value).is_some();
    let (a, b) = if form.commutes && folds(a) && !folds(b) { (b, a) } else { (a, b) };
    let inputs = (sel.reg(a), operand(sel, b));
    sel.emit(form, inputs)
}

/// What `pshufd` and `shufps` take: two bits for each of four lanes, which say where it comes from.
const fn quarters([a, b, c, d]: [u8; 4]) -> i64 {
    (a & 3 | (b & 3) << 2 | (c & 3) << 4 | (d & 3) << 6) as i64
}

/// The upper 32 bits of each half, in all of that half.
const ODD_QUARTERS: i64 = quarters([1, 1, 3, 3]);
