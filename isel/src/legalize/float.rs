//! Float operations that the target lacks: on their bits, in a wider format, by comparisons, or in a library.

use ir::{
    ApInt, BinOp, CastOp, Flags, FloatKind, FloatPredicate, IntPredicate, Op, TernOp, Type, UnOp, Value, ValueList,
};

use super::library::mode;
use super::sweep::{Legalizer, Node, Rewrite, one};

/// Where the fields of a float format lie.
#[derive(Clone, Copy)]
pub(super) struct Format {
    bits: u32,
    /// The bits below the exponent.
    pub significand: u32,
    /// x87 stores the leading one.
    leading_one: u128,
}

impl Format {
    pub fn of(ty: Type) -> Self {
        let (significand, leading_one) = match ty.float_kind().expect("the type is a float") {
            FloatKind::Half => (10, 0),
            FloatKind::BFloat => (7, 0),
            FloatKind::Float => (23, 0),
            FloatKind::Double => (52, 0),
            FloatKind::Fp80 => (64, 1 << 63),
            FloatKind::Fp128 => (112, 0),
        };
        Self { bits: ty.bits(), significand, leading_one }
    }

    /// Infinity if it is too large.
    pub fn power_of_two(self, exponent: u32) -> ApInt {
        self.with_exponent((self.bias() + exponent).min(self.top_exponent()))
    }

    pub fn bias(self) -> u32 {
        self.top_exponent() / 2
    }

    fn top_exponent(self) -> u32 {
        (1 << (self.bits - 1 - self.significand)) - 1
    }

    fn with_exponent(self, biased: u32) -> ApInt {
        ApInt::new(self.bits, u128::from(biased) << self.significand | self.leading_one)
    }

    /// The bits of the first zero, subnormal, normal, infinity, signaling NaN, quiet NaN, and negative number.
    fn class_starts(self) -> [ApInt; 7] {
        let (one, infinity) = (ApInt::one(self.bits), self.with_exponent(self.top_exponent()));
        let quiet = one.shl(self.significand - 1 - self.leading_one.count_ones());
        let (signaling, quiet) = (&infinity + &one, &infinity + &quiet);
        [ApInt::zero(self.bits), one, self.with_exponent(1), infinity, signaling, quiet, ApInt::signed_min(self.bits)]
    }
}

impl Legalizer<'_> {
    pub fn float(&mut self, node: &Node) -> Rewrite {
        use BinOp::*;
        let (ty, args) = (node.operand, &node.args);
        match node.op {
            Op::Select => one(self.select_bits(node)),
            Op::Unary(UnOp::FNeg | UnOp::FAbs) | Op::Binary(CopySign) => one(self.change_sign(node)),
            Op::IsFpClass(classes) => one(self.test_class(args[0], classes)),
            Op::Unary(UnOp::Canonicalize) => one(self.binary_bits(FMul, args[0], Format::of(ty).power_of_two(0))),
            Op::Ternary(TernOp::FMulAdd) => {
                let product = self.values(Op::Binary(FMul), node.flags, &args[..2], &[ty])[0];
                Some(self.values(Op::Binary(FAdd), node.flags, &[product, args[2]], &[ty]))
            }
            // `float` has more than twice the precision, so rounding again changes nothing. A product needs more.
            Op::Ternary(TernOp::Fma) if ty == Type::F16 => Some(self.in_wider_format(node, Type::F64)),
            Op::Ternary(TernOp::Fma) if ty.bits() == 16 => None,
            _ if ty.bits() == 16 => Some(self.in_wider_format(node, Type::F32)),
            Op::FCmp(predicate) => self.compare_in_library(predicate, args[0], args[1]).and_then(one),
            Op::Binary(op @ (FAdd | FSub | FMul | FDiv)) => {
                let stem = <&str>::from(op).trim_start_matches('f');
                self.call_for(&format!("__{stem}{}3", mode(ty)?), args, ty.into())
            }
            Op::Binary(FRem) => self.call_libm("fmod", node),
            Op::Binary(op) => one(self.min_or_max(op, node.flags, args[0], args[1])),
            Op::Unary(op) => self.call_libm(op.into(), node),
            Op::Ternary(op) => self.call_libm(op.into(), node),
            Op::Math(function) => self.call_math(function, node),
            _ => None,
        }
    }

    fn in_wider_format(&mut self, node: &Node, wide: Type) -> ValueList {
        let widened = |ty: Type| if ty.is_float() { wide } else { ty };
        let types = self.types_of(&node.args);
        let args: ValueList =
            node.args.iter().zip(types).map(|(&arg, ty)| self.cast(CastOp::FpExt, arg, widened(ty))).collect();
        let types: Vec<Type> = node.results.iter().map(|&ty| widened(ty)).collect();
        let results = self.values(node.op, node.flags, &args, &types);
        results.into_iter().zip(&node.results).map(|(result, &ty)| self.cast(CastOp::FpTrunc, result, ty)).collect()
    }

    fn change_sign(&mut self, node: &Node) -> Value {
        let (bits, sign) = (self.lane_bits(node.args[0]), ApInt::signed_min(node.ty.element_bits()));
        let mut changed = match node.op {
            Op::Unary(UnOp::FNeg) => self.binary_bits(BinOp::Xor, bits, sign.clone()),
            _ => self.binary_bits(BinOp::And, bits, !&sign),
        };
        if let Some(&model) = node.args.get(1) {
            let model = self.lane_bits(model);
            let sign = self.binary_bits(BinOp::And, model, sign);
            changed = self.or(changed, sign);
        }
        self.bits_as(changed, node.ty)
    }

    /// Each class is a range of bit patterns. Those that are asked for with both signs are tested on the magnitude.
    fn test_class(&mut self, value: Value, classes: u16) -> Value {
        /// The bits of `llvm.is.fpclass`'s mask, in the order of [`Format::class_starts`].
        const POSITIVE: [u32; 6] = [6, 7, 8, 9, 0, 1];
        const NEGATIVE: [u32; 6] = [5, 4, 3, 2, 0, 1];

        let (starts, bits) = (Format::of(self.ty(value)).class_starts(), self.bits_of(value));
        let (zero, sign) = (&starts[0], &starts[6]);
        let magnitude = self.binary_bits(BinOp::And, bits, !sign);
        let mut found = self.zero(Type::I1);
        for (signs, subject, base) in [([1, 1], magnitude, zero), ([1, 0], bits, zero), ([0, 1], bits, sign)] {
            let is_asked = |class: usize| [POSITIVE, NEGATIVE].map(|places| classes >> places[class] & 1) == signs;
            let runs = [0, 1, 2, 3, 4, 5].chunk_by(|&a, &b| is_asked(a) == is_asked(b));
            for run in runs.filter(|run| is_asked(run[0])) {
                let (ty, start) = (self.ty(bits), &starts[run[0]]);
                let offset = self.binary_bits(BinOp::Sub, subject, start | base);
                let size = self.splat_bits(ty, &starts[run[0] + run.len()] - start);
                let is_inside = self.icmp(IntPredicate::Ult, offset, size);
                found = self.or(found, is_inside);
            }
        }
        found
    }

    fn min_or_max(&mut self, op: BinOp, flags: Flags, a: Value, b: Value) -> Value {
        use BinOp::*;
        let is_min = matches!(op, MinNum | Minimum | MinimumNum);
        let is_better = self.fcmp(if is_min { FloatPredicate::Olt } else { FloatPredicate::Ogt }, a, b);
        let mut takes_first = is_better;
        if !flags.contains(Flags::NSZ) {
            let (is_equal, bits) = (self.fcmp(FloatPredicate::Oeq, a, b), self.lane_bits(a));
            let has_better_sign = self.icmp_imm(if is_min { IntPredicate::Slt } else { IntPredicate::Sge }, bits, 0);
            let is_better_zero = self.and(is_equal, has_better_sign);
            takes_first = self.or(takes_first, is_better_zero);
        }
        if !flags.contains(Flags::NNAN) {
            // So far a NaN on either side gives `b`.
            let suspect = if matches!(op, Minimum | Maximum) { a } else { b };
            let is_nan = self.fcmp(FloatPredicate::Uno, suspect, suspect);
            takes_first = self.or(takes_first, is_nan);
        }
        self.select(takes_first, a, b)
    }

    /// libgcc's comparisons give an integer that stands to zero as the operands do, and fails that test for a NaN.
    fn compare_in_library(&mut self, predicate: FloatPredicate, a: Value, b: Value) -> Option<Value> {
        use FloatPredicate::*;
        let (stem, test) = match predicate {
            Oeq => ("eq", IntPredicate::Eq),
            Olt => ("lt", IntPredicate::Slt),
            Ole => ("le", IntPredicate::Sle),
            Ogt => ("gt", IntPredicate::Sgt),
            Oge => ("ge", IntPredicate::Sge),
            Uno => ("unord", IntPredicate::Ne),
            One => {
                let (less, greater) = (self.fcmp(Olt, a, b), self.fcmp(Ogt, a, b));
                return Some(self.or(less, greater));
            }
            _ => {
                let opposite = self.fcmp(predicate.inverse(), a, b);
                return Some(self.not(opposite));
            }
        };
        let order = self.call_runtime(&format!("__{stem}{}2", mode(self.ty(a))?), &[a, b], Type::I32)?;
        Some(self.icmp_imm(test, order, 0))
    }
}
