//! libm and libgcc. A name there spells out an operation and its types, so [`eval`](crate::eval) does the work.

use std::cmp::Ordering;

use crate::eval::float;
use crate::interp::calls::Data;
use crate::interp::compute::lanewise;
use crate::interp::datum::Datum;
use crate::interp::halt::{Step, signature_mismatch};
use crate::interp::machine::Interpreter;
use crate::interp::varargs::Abi;
use crate::{Align, ApInt, BinOp, CastOp, Flags, FloatKind, MathFn, Op, Signature, TernOp, Type, UnOp};

#[derive(Clone)]
pub(in crate::interp) struct Routine {
    work: Work,
    params: Vec<Type>,
    result: Option<Type>,
}

#[derive(Clone, Copy)]
enum Work {
    /// Results that are not returned go through the pointer parameters.
    Op(Op),
    /// `lround` and its like.
    RoundToInt(UnOp),
    /// -1, 0 or 1, and `unordered` for a NaN.
    Compare {
        unordered: i8,
    },
    IsUnordered,
}

impl Routine {
    pub fn named(name: &str, abi: Abi) -> Option<Self> {
        use FloatKind::{Double, Float, Fp128, Half};
        if let Some(name) = name.strip_prefix("__") {
            let name = name.trim_end_matches(['2', '3']);
            let (stem, last) = split_mode(name)?;
            return Self::libgcc(stem, last).or_else(|| Self::conversion(split_mode(stem)?, last));
        }
        let suffixes = [("", Double), ("f", Float), ("l", abi.long_double()), ("f128", Fp128), ("f16", Half)];
        suffixes.into_iter().find_map(|(suffix, kind)| Self::libm(name.strip_suffix(suffix)?, Type::float(kind)))
    }

    fn new(work: Work, params: &[Type], result: Type) -> Option<Self> {
        Some(Self { work, params: params.to_vec(), result: Some(result) })
    }

    fn libm(stem: &str, ty: Type) -> Option<Self> {
        let op = |op, params: &[Type]| Self::new(Work::Op(op), params, ty);
        let binary = |binary| op(Op::Binary(binary), &[ty, ty]);
        match stem {
            "fabs" | "sqrt" | "floor" | "ceil" | "trunc" | "rint" | "nearbyint" | "round" | "roundeven" => {
                op(Op::Unary(stem.parse().ok()?), &[ty])
            }
            "lround" | "llround" => Self::new(Work::RoundToInt(UnOp::Round), &[ty], Type::I64),
            "lrint" | "llrint" => Self::new(Work::RoundToInt(UnOp::Rint), &[ty], Type::I64),
            "fmod" => binary(BinOp::FRem),
            "copysign" => binary(BinOp::CopySign),
            "fmin" | "fminimum_num" => binary(BinOp::MinimumNum),
            "fmax" | "fmaximum_num" => binary(BinOp::MaximumNum),
            "fminimum" => binary(BinOp::Minimum),
            "fmaximum" => binary(BinOp::Maximum),
            "fma" => op(Op::Ternary(TernOp::Fma), &[ty, ty, ty]),
            "ldexp" | "scalbn" => op(Op::Math(MathFn::Ldexp), &[ty, Type::I32]),
            "pow" | "atan2" => op(Op::Math(stem.parse().ok()?), &[ty, ty]),
            "frexp" | "modf" => op(Op::Math(stem.parse().ok()?), &[ty, Type::PTR]),
            "sincos" => Some(Self { result: None, ..op(Op::Math(MathFn::SinCos), &[ty, Type::PTR, Type::PTR])? }),
            "powi" => None,
            _ => op(Op::Math(stem.parse().ok()?), &[ty]),
        }
    }

    fn libgcc(stem: &str, ty: Type) -> Option<Self> {
        let binary = |op| Self::new(Work::Op(Op::Binary(op)), &[ty, ty], ty);
        let compare = |work| Self::new(work, &[ty, ty], Type::I32);
        match (stem, ty.is_float()) {
            ("add", true) => binary(BinOp::FAdd),
            ("sub", true) => binary(BinOp::FSub),
            ("mul", true) => binary(BinOp::FMul),
            ("div", true) => binary(BinOp::FDiv),
            ("powi", true) => Self::new(Work::Op(Op::Math(MathFn::Powi)), &[ty, Type::I32], ty),
            ("eq" | "ne" | "lt" | "le", true) => compare(Work::Compare { unordered: 1 }),
            ("gt" | "ge", true) => compare(Work::Compare { unordered: -1 }),
            ("unord", true) => compare(Work::IsUnordered),
            ("mul", false) => binary(BinOp::Mul),
            ("div", false) => binary(BinOp::SDiv),
            ("udiv", false) => binary(BinOp::UDiv),
            ("mod", false) => binary(BinOp::SRem),
            ("umod", false) => binary(BinOp::URem),
            _ => None,
        }
    }

    fn conversion((stem, from): (&str, Type), to: Type) -> Option<Self> {
        let op = match (stem, from.is_float(), to.is_float()) {
            ("extend", true, true) => CastOp::FpExt,
            ("trunc", true, true) => CastOp::FpTrunc,
            ("fix", true, false) => CastOp::FpToSi,
            ("fixuns", true, false) => CastOp::FpToUi,
            ("float", false, true) => CastOp::SiToFp,
            ("floatun", false, true) => CastOp::UiToFp,
            _ => return None,
        };
        Self::new(Work::Op(Op::Cast(op)), &[from], to)
    }
}

/// Takes the last of GCC's two-letter names for types off `name`.
fn split_mode(name: &str) -> Option<(&str, Type)> {
    let (stem, mode) = name.split_at_checked(name.len().checked_sub(2)?)?;
    let ty = match mode {
        "si" => Type::I32,
        "di" => Type::I64,
        "ti" => Type::I128,
        "hf" => Type::F16,
        "bf" => Type::float(FloatKind::BFloat),
        "sf" => Type::F32,
        "df" => Type::F64,
        "xf" => Type::F80,
        "tf" => Type::F128,
        _ => return None,
    };
    Some((stem, ty))
}

impl Interpreter<'_> {
    pub(super) fn call_routine(&mut self, routine: &Routine, site: &Signature, args: &[Datum]) -> Step<Data> {
        if !site.param_types().eq(routine.params.iter().copied()) || !site.result.types().eq(routine.result) {
            return Err(signature_mismatch());
        }
        let (operands, pointers) = args.split_at(routine.params.iter().filter(|ty| !ty.is_ptr()).count());
        let operands: Vec<&Datum> = operands.iter().collect();
        let (from, to) = (routine.params[0], routine.result.unwrap_or(routine.params[0]));
        let compare = |outcome: &dyn Fn(Option<Ordering>) -> i8| {
            let bits = |index: usize| operands[index].bits()?.to_u128();
            let order = || Some(float::compare(from.float_kind()?, bits(0)?, bits(1)?));
            [Datum::Scalar(order().map(|order| ApInt::signed(32, outcome(order))))].into_iter().collect()
        };
        let results: Data = match routine.work {
            Work::Op(op) => lanewise(op, Flags::empty(), &operands, from, to)?,
            Work::RoundToInt(op) => {
                let rounded = lanewise(Op::Unary(op), Flags::empty(), &operands, from, from)?;
                lanewise(Op::Cast(CastOp::FpToSiSat), Flags::empty(), &[&rounded[0]], from, to)?
            }
            Work::Compare { unordered } => compare(&|order| order.map_or(unordered, |order| order as i8)),
            Work::IsUnordered => compare(&|order| order.is_none().into()),
        };

        let mut results = results.into_iter();
        let returned = results.by_ref().take(routine.result.iter().len()).collect();
        let stored = if matches!(routine.work, Work::Op(Op::Math(MathFn::Frexp))) { Type::I32 } else { from };
        for (result, pointer) in results.zip(pointers) {
            self.memory.store(stored, &result, pointer.word("the address")?, Align::ONE)?;
        }
        Ok(returned)
    }
}
