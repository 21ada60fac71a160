//! `float` and `double`, and conversions to and from `half`.

use ir::{BinOp, CastOp, Op, Type, UnOp, Value};
use isel::machine::Reg;

use crate::aarch64::Selector;
use crate::aarch64::declare::Family;
use crate::aarch64::forms::*;

pub fn binary_forms(op: BinOp) -> Option<&'static Family> {
    Some(match op {
        BinOp::FAdd => &FADD,
        BinOp::FSub => &FSUB,
        BinOp::FMul => &FMUL,
        BinOp::FDiv => &FDIV,
        BinOp::Minimum => &FMIN,
        BinOp::Maximum => &FMAX,
        BinOp::MinNum => &FMINNM,
        BinOp::MaxNum => &FMAXNM,
        _ => return None,
    })
}

pub fn unary_forms(op: UnOp) -> Option<&'static Family> {
    Some(match op {
        UnOp::FNeg => &FNEG,
        UnOp::FAbs => &FABS,
        UnOp::Sqrt => &FSQRT,
        UnOp::Floor => &FRINTM,
        UnOp::Ceil => &FRINTP,
        UnOp::Trunc => &FRINTZ,
        UnOp::Rint => &FRINTX,
        UnOp::NearbyInt => &FRINTI,
        UnOp::Round => &FRINTA,
        UnOp::RoundEven => &FRINTN,
        _ => return None,
    })
}

pub fn binary(sel: &mut Selector, op: BinOp, a: Value, b: Value) -> Reg {
    let inputs = (sel.reg(a), sel.reg(b));
    sel.emit(binary_forms(op).expect("the operation is legal").of(sel.func.ty(a)), inputs)
}

pub fn unary(sel: &mut Selector, op: UnOp, value: Value) -> Reg {
    let input = sel.reg(value);
    sel.emit(unary_forms(op).expect("the operation is legal").of(sel.func.ty(value)), (input,))
}

/// `a * b + addend`, rounded once. The instruction negates the product or the addend at no cost.
pub fn fused(sel: &mut Selector, a: Value, b: Value, addend: Value) -> Reg {
    let [(a, negates_a), (b, negates_b), (addend, negates_addend)] =
        [a, b, addend].map(|value| match sel.foldable(value) {
            Some((Op::Unary(UnOp::FNeg), &[inner])) => (inner, true),
            _ => (value, false),
        });
    let forms = match (negates_a != negates_b, negates_addend) {
        (false, false) => &FMADD,
        (true, false) => &FMSUB,
        (false, true) => &FNMSUB,
        (true, true) => &FNMADD,
    };
    let inputs = (sel.reg(a), sel.reg(b), sel.reg(addend));
    sel.emit(forms.of(sel.func.ty(a)), inputs)
}

/// Between formats, and to and from integers. The latter saturate.
pub fn convert(sel: &mut Selector, op: CastOp, value: Value, to: Type) -> Reg {
    use CastOp::*;
    let (from, input) = (sel.func.ty(value), sel.reg(value));
    let form = match (op, from, to) {
        (SiToFp, Type::I32, _) => SCVTF32.of(to),
        (SiToFp, ..) => SCVTF64.of(to),
        (UiToFp, Type::I32, _) => UCVTF32.of(to),
        (UiToFp, ..) => UCVTF64.of(to),
        (FpToSi | FpToSiSat, _, Type::I32) => FCVTZS32.of(from),
        (FpToSi | FpToSiSat, ..) => FCVTZS64.of(from),
        (FpToUi | FpToUiSat, _, Type::I32) => FCVTZU32.of(from),
        (FpToUi | FpToUiSat, ..) => FCVTZU64.of(from),
        (_, Type::F16, _) => FROM_HALF.of(to),
        (_, Type::F32, _) => FROM_SINGLE.of(to),
        _ => FROM_DOUBLE.of(to),
    };
    sel.emit(form, (input,))
}
