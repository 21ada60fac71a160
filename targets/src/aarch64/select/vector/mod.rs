//! Vectors of up to 128 bits, in NEON. A shorter one is in the low lanes, and the rest of its register is arbitrary.

mod arithmetic;
mod intrinsics;
mod lanes;

use ir::{BinOp, CastOp, IntPredicate, MaskOp, Op, TernOp, Type, Value};
use isel::legality::Operation;
use isel::machine::{Arg, Reg};

pub use intrinsics::call;
pub use lanes::small_splat;

use crate::aarch64::declare::Family;
use crate::aarch64::forms::*;
use crate::aarch64::{Form, Selector};

/// For an operation whose result or first operand is a vector.
pub fn supports(Operation { op, result: ty, operand }: Operation) -> bool {
    use CastOp::*;
    match op {
        Op::Load(access) | Op::Store(access) => access.atomic.is_none(),
        Op::Select => operand == Type::I1,
        Op::Binary(BinOp::And | BinOp::Or | BinOp::Xor | BinOp::Mul | BinOp::LShr | BinOp::AShr | BinOp::Shl) => true,
        Op::Ternary(op) => matches!(op, TernOp::Fma | TernOp::FMulAdd),
        Op::Mask(MaskOp::Blend) | Op::ShuffleVector | Op::ExtractElement | Op::InsertElement => true,
        Op::Cast(Bitcast | AddrSpaceCast | ZExt | SExt | FpExt | FpTrunc) => true,
        Op::Cast(PtrToInt | IntToPtr) => ty.bits() == operand.bits(),
        Op::Cast(_) if ty.bits() != operand.bits() => false,
        // The arbitrary lanes would count too.
        Op::Reduce(_) => form_for(op, operand).is_some_and(|form| u32::from(form.encoding.bits) == operand.bits()),
        _ => form_for(op, operand).is_some(),
    }
}

/// The one instruction that is `op` on lanes of this width.
fn form_for(op: Op, ty: Type) -> Option<&'static Form> {
    ROWS.iter().find(|row| row.ops.contains(&op))?.forms.with_lanes(ty)
}

/// The register for `result`, unless it is computed as a scalar would be.
pub fn expression(sel: &mut Selector, result: Value) -> Option<Reg> {
    let (func, ty) = (sel.func, sel.func.ty(result));
    Some(match func.expr(result)? {
        (Op::ExtractElement, &[vector, lane]) => lanes::extract(sel, vector, lane),
        (op @ Op::Reduce(_), &[vector]) => {
            let total = apply(sel, form_for(op, func.ty(vector))?, &[vector]);
            lanes::first_lane(sel, total, ty)
        }
        _ if !ty.is_vector() => return None,
        (Op::Binary(op), &[a, b]) if let Some(reg) = arithmetic::binary(sel, op, a, b) => reg,
        (Op::Ternary(_), &[a, b, addend]) => arithmetic::fused(sel, a, b, addend),
        (Op::Mask(MaskOp::ICmp(IntPredicate::Eq)), &[a, b]) if is_zero(sel, b) => apply(sel, CMEQ_ZERO.of(ty), &[a]),
        (Op::Mask(MaskOp::ICmp(IntPredicate::Sgt)), &[a, b]) if is_zero(sel, a) => apply(sel, CMLT_ZERO.of(ty), &[b]),
        (Op::Mask(MaskOp::Blend), &[mask, then, otherwise]) => match () {
            _ if is_zero(sel, otherwise) => on_bytes(sel, &VECTOR_AND, &[then, mask]),
            _ if is_zero(sel, then) => on_bytes(sel, &VECTOR_BIC, &[otherwise, mask]),
            _ if sel.is_all_ones(then) => on_bytes(sel, &VECTOR_ORR, &[otherwise, mask]),
            _ => on_bytes(sel, &BSL, &[mask, then, otherwise]),
        },
        (Op::Cast(CastOp::ZExt | CastOp::SExt), _) => arithmetic::extend(sel, result),
        (Op::Cast(CastOp::FpExt), &[half]) if let Some(whole) = sel.upper_half_of(half) => {
            apply(sel, FCVTL2.of(Type::F32), &[whole])
        }
        (op @ Op::Cast(CastOp::FpTrunc), args) => apply(sel, form_for(op, ty)?, args),
        (Op::ShuffleVector, _) => lanes::shuffle(sel, result),
        (Op::InsertElement, &[vector, element, lane]) => lanes::insert(sel, vector, element, lane),
        (op, args) => apply(sel, form_for(op, func.ty(*args.first()?))?, args),
    })
}

fn is_zero(sel: &Selector, vector: Value) -> bool {
    sel.vector_bits(vector) == Some(0)
}

fn apply(sel: &mut Selector, form: &'static Form, args: &[Value]) -> Reg {
    let inputs: Vec<Arg> = args.iter().map(|&arg| sel.reg(arg).into()).collect();
    sel.emit(form, &inputs[..])
}

fn on_bytes(sel: &mut Selector, forms: &'static Family, args: &[Value]) -> Reg {
    apply(sel, forms.of(Type::I8.vector(sel.func.ty(args[0]).store_size())), args)
}

/// A select between whole registers, by a general register of all ones or all zeros.
pub fn blend(sel: &mut Selector, mask: Reg, then: Value, otherwise: Value) -> Reg {
    let inputs = (sel.emit(DUP.of(Type::I8), (mask,)), sel.reg(then), sel.reg(otherwise));
    sel.emit(BSL.of(Type::I8.vector(16)), inputs)
}
