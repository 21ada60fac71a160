//! One entry to all arithmetic, for callers that hold every scalar, float or not, as its bits.

use super::{Fault, float, int, poison_if};
use crate::{ApInt, CastOp, Flags, FloatKind, MathFn, Op, Signedness, Type};

/// An operation's first result, and its second if it has one.
pub type Results = (ApInt, Option<ApInt>);

/// Computes one lane of an operation that works lane by lane; `None` for any other, and for `select`.
///
/// `from` and `to` are the types of the first operand and the first result. A `bitcast` must keep the number of lanes.
pub fn lane(op: Op, flags: Flags, args: &[&ApInt], from: Type, to: Type) -> Option<Result<Results, Fault>> {
    let result = match from.float_kind() {
        Some(kind) => float_lane(op, args, kind, to)?,
        None => int_lane(op, flags, args, to)?,
    };
    if !flags.intersects(Flags::NNAN | Flags::NINF) {
        return Some(result);
    }
    let has_int_operand = matches!(op, Op::Math(MathFn::Powi | MathFn::Ldexp));
    let bad_operand =
        args[..args.len() - usize::from(has_int_operand)].iter().any(|arg| is_ruled_out(flags, from, arg));
    Some(result.and_then(|results| poison_if(bad_operand || is_ruled_out(flags, to, &results.0), results)))
}

/// Whether `nnan` or `ninf` promised that this value would not occur.
fn is_ruled_out(flags: Flags, ty: Type, value: &ApInt) -> bool {
    let class = ty.float_kind().map_or(0, |kind| float::class(kind, float_bits(value)));
    flags.contains(Flags::NNAN) && class & float::CLASS_NAN != 0
        || flags.contains(Flags::NINF) && class & float::CLASS_INFINITE != 0
}

fn float_bits(value: &ApInt) -> u128 {
    value.to_u128().expect("no float has more than 128 bits")
}

fn int_lane(op: Op, flags: Flags, args: &[&ApInt], to: Type) -> Option<Result<Results, Fault>> {
    let width = to.element_bits();
    let with_flag = |(value, flag): (ApInt, bool)| Some(Ok((value, Some(ApInt::new(1, flag)))));
    let to_float = |signedness| Some(ApInt::new(width, float::from_int(to.float_kind()?, signedness, args[0])));
    let result = match op {
        Op::Unary(op) => int::unary(op, flags, args[0]),
        Op::Binary(op) => int::binary(op, flags, args[0], args[1]),
        Op::Ternary(op) => Ok(int::funnel_shift(op, args[0], args[1], args[2])),
        Op::Cast(CastOp::UiToFp) => {
            poison_if(flags.contains(Flags::NNEG) && args[0].is_negative(), to_float(Signedness::Unsigned)?)
        }
        Op::Cast(CastOp::SiToFp) => Ok(to_float(Signedness::Signed)?),
        Op::Cast(op) => int::cast(op, flags, args[0], width),
        Op::ICmp(predicate) => int::compare(predicate, flags, args[0], args[1]).map(|holds| ApInt::new(1, holds)),
        Op::ThreeWayCmp(signedness) => Ok(int::three_way_compare(signedness, args[0], args[1], width)),
        Op::PtrAdd { stride } => Ok(args[0] + &(args[1] * &ApInt::new(width, stride))),
        Op::Overflow(op) => return with_flag(int::overflow(op, args[0], args[1])),
        Op::AddCarry => return with_flag(int::add_carry(args[0], args[1], args[2].is_one())),
        Op::SubBorrow => return with_flag(int::sub_borrow(args[0], args[1], args[2].is_one())),
        Op::MulWide(signedness) => {
            let (low, high) = int::mul_wide(signedness, args[0], args[1]);
            return Some(Ok((low, Some(high))));
        }
        _ => return None,
    };
    Some(result.map(|value| (value, None)))
}

fn float_lane(op: Op, args: &[&ApInt], kind: FloatKind, to: Type) -> Option<Result<Results, Fault>> {
    use Signedness::{Signed, Unsigned};
    let width = to.element_bits();
    let arg = |index: usize| args.get(index).map_or(0, |arg| float_bits(arg));
    let integer = |result: Result<ApInt, Fault>| Some(result.map(|value| (value, None)));
    let bits = match op {
        Op::Unary(op) => float::unary(op, kind, arg(0)),
        Op::Binary(op) => float::binary(op, kind, arg(0), arg(1)),
        Op::Ternary(op) => float::multiply_add(op, kind, arg(0), arg(1), arg(2)),
        Op::FCmp(predicate) => predicate.holds(float::compare(kind, arg(0), arg(1))).into(),
        Op::IsFpClass(mask) => (float::class(kind, arg(0)) & mask != 0).into(),
        Op::Cast(CastOp::Bitcast) => arg(0),
        Op::Cast(CastOp::FpExt | CastOp::FpTrunc) => float::convert(kind, to.float_kind()?, arg(0)),
        Op::Cast(CastOp::FpToUi) => return integer(float::to_int(kind, Unsigned, arg(0), width)),
        Op::Cast(CastOp::FpToSi) => return integer(float::to_int(kind, Signed, arg(0), width)),
        Op::Cast(CastOp::FpToUiSat) => return integer(Ok(float::to_int_saturating(kind, Unsigned, arg(0), width))),
        Op::Cast(CastOp::FpToSiSat) => return integer(Ok(float::to_int_saturating(kind, Signed, arg(0), width))),
        Op::Math(function) => {
            let (first, second) = float::math(function, kind, arg(0), arg(1));
            let second_width = if function == MathFn::Frexp { 32 } else { width };
            return Some(Ok((ApInt::new(width, first), second.map(|bits| ApInt::new(second_width, bits)))));
        }
        _ => return None,
    };
    Some(Ok((ApInt::new(width, bits), None)))
}
