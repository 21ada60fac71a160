//! Compares of lanes, and what reads their masks.

use ir::{BinOp, FloatPredicate, IntPredicate, MaskOp, Op, Signedness, Type, Value};
use isel::machine::Reg;

use super::{ODD_QUARTERS, apply, operand, quarters};
use crate::x86_64::forms::*;
use crate::x86_64::select::casts::extend;
use crate::x86_64::{Features, Selector};

/// How many instructions [`is_mask`] looks through.
const MAX_DEPTH: u32 = 6;

/// Whether each unit of `bits` bits is surely all ones or all zeros, or else poison.
pub fn is_mask(sel: &Selector, value: Value, bits: u32) -> bool {
    mask_width(sel, value, MAX_DEPTH) >= bits
}

fn mask_width(sel: &Selector, value: Value, depth: u32) -> u32 {
    let value = sel.bare_vector(value);
    let own = sel.func.ty(value).element_bits();
    let narrowest = |args: &[Value]| args.iter().map(|&arg| mask_width(sel, arg, depth - 1)).fold(own, u32::min);
    match sel.func.expr(value).filter(|_| depth > 0) {
        Some((Op::Mask(MaskOp::ICmp(_) | MaskOp::FCmp(_)), _)) => own,
        Some((Op::Binary(BinOp::And | BinOp::Or | BinOp::Xor), args)) => narrowest(args),
        // A lane from `undef` gets zero or some whole lane of the other source.
        Some((Op::ShuffleVector, args)) => narrowest(&args[..2]),
        Some((Op::Cast(ir::CastOp::SExt), &[source])) if narrowest(&[source]) == sel.func.ty(source).element_bits() => {
            own
        }
        _ if sel.is_all_ones(value) || sel.vector_bits(value) == Some(0) => own,
        _ => 0,
    }
}

/// `eq` or `sgt`. Before SSE4, lanes of 64 bits are compared by their halves.
pub fn compare_ints(sel: &mut Selector, predicate: IntPredicate, a: Value, b: Value) -> Reg {
    let (ty, is_equality) = (sel.func.ty(a), predicate == IntPredicate::Eq);
    let (forms, needed) = if is_equality { (&PCMPEQ, Features::SSE41) } else { (&PCMPGT, Features::SSE42) };
    if ty.element_bits() < 64 || sel.target.has(needed) {
        return apply(sel, forms.of(ty), a, b);
    }
    if is_equality {
        let halves = apply(sel, PCMPEQ.of(Type::I32), a, b);
        let others = sel.emit(&PSHUFD, (halves, quarters([1, 0, 3, 2])));
        return sel.emit(&ANDPS, (halves, others));
    }
    if sel.vector_bits(a) == Some(0) {
        let signs = apply(sel, PCMPGT.of(Type::I32), a, b);
        return sel.emit(&PSHUFD, (signs, ODD_QUARTERS));
    }
    // Where the upper halves are equal, that of the difference is the borrow of the lower ones.
    let (a, b) = (sel.reg(a), sel.reg(b));
    let (equal, difference) = (sel.emit(PCMPEQ.of(Type::I32), (a, b)), sel.emit(PSUB.of(ty), (b, a)));
    let by_either = (sel.emit(&ANDPS, (equal, difference)), sel.emit(PCMPGT.of(Type::I32), (a, b)));
    let greater = sel.emit(&ORPS, by_either);
    sel.emit(&PSHUFD, (greater, ODD_QUARTERS))
}

/// The immediate of `cmpps`.
pub fn float_test(predicate: FloatPredicate) -> Option<i64> {
    use FloatPredicate::*;
    (0..).zip([Oeq, Olt, Ole, Uno, Une, Uge, Ugt, Ord]).find(|test| test.1 == predicate).map(|test| test.0)
}

pub fn compare_floats(sel: &mut Selector, predicate: FloatPredicate, a: Value, b: Value) -> Reg {
    let inputs = (sel.reg(a), operand(sel, b), float_test(predicate).expect("the operation is legal"));
    sel.emit(PACKED_FCMP.of(sel.func.ty(a)), inputs)
}

pub fn select(sel: &mut Selector, mask: Value, then: Value, otherwise: Value) -> Reg {
    let ty = sel.func.ty(then);
    match sel.func.match_op(mask, Op::Mask(MaskOp::FCmp(FloatPredicate::Olt))) {
        // `minps a, b` is exactly `a < b ? a : b`, and `maxps` likewise.
        Some(compared) if compared == [then, otherwise] => apply(sel, PACKED_FMIN.of(ty), then, otherwise),
        Some(compared) if compared == [otherwise, then] => apply(sel, PACKED_FMAX.of(ty), then, otherwise),
        _ if sel.vector_bits(otherwise) == Some(0) => apply(sel, &ANDPS, mask, then),
        _ if sel.vector_bits(then) == Some(0) => apply(sel, &ANDNPS, mask, otherwise),
        _ if sel.is_all_ones(then) => apply(sel, &ORPS, mask, otherwise),
        _ if sel.target.has(Features::SSE41) => {
            let inputs = (sel.reg(otherwise), operand(sel, then), sel.reg(mask));
            sel.emit(&PBLENDVB, inputs)
        }
        _ => {
            let mask = sel.reg(mask);
            merge(sel, mask, then, otherwise)
        }
    }
}

/// A select by an `i1`, without a branch.
pub fn blend(sel: &mut Selector, condition: Value, then: Value, otherwise: Value) -> Reg {
    let mask = extend(sel, condition, Type::I32, Signedness::Signed);
    let mask = sel.emit(TO_XMM.of(Type::I32), (mask,));
    let mask = sel.emit(&PSHUFD, (mask, 0));
    merge(sel, mask, then, otherwise)
}

fn merge(sel: &mut Selector, mask: Reg, then: Value, otherwise: Value) -> Reg {
    let (then, otherwise) = (sel.reg(then), operand(sel, otherwise));
    let arms = (sel.emit(&ANDPS, (then, mask)), sel.emit(&ANDNPS, (mask, otherwise)));
    sel.emit(&ORPS, arms)
}

pub fn bits(sel: &mut Selector, mask: Value) -> Reg {
    let ty = sel.func.ty(mask);
    // The instruction reads only the signs.
    let signs = match sel.func.match_op(mask, Op::Mask(MaskOp::ICmp(IntPredicate::Sgt))) {
        Some([zero, value]) if sel.vector_bits(zero) == Some(0) => sel.reg(value),
        _ => sel.reg(mask),
    };
    let bits = match SIGN_BITS.get(ty) {
        Some(form) => sel.emit(form, (signs,)),
        None => {
            let bytes = sel.emit(PACKSS.of(Type::I8), (signs, signs));
            sel.emit(SIGN_BITS.of(Type::I8), (bytes,))
        }
    };
    let is_exact = ty.bits() == 128 && ty.element() != Type::I16;
    if is_exact { bits } else { sel.emit(AND.imm.of(Type::I32), (bits, (1 << ty.lanes()) - 1)) }
}
