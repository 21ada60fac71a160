//! Float operations whose results are exactly defined, but for the bits of a NaN.

use ir::eval::float;
use ir::{ApInt, BinOp, CastOp, FloatPredicate, MathFn, Op, TernOp, Type, UnOp, Value};
use strum::IntoEnumIterator;

use super::body::{Body, Recipe};
use super::palette::{any_float, within};

pub(super) const ARITHMETIC_OPS: [BinOp; 4] = [BinOp::FAdd, BinOp::FSub, BinOp::FMul, BinOp::FDiv];

impl Body<'_, '_> {
    pub fn float_recipe(&mut self) -> Recipe<Self> {
        self.choose::<Recipe<Self>>(&[
            (30, Self::float_arithmetic),
            (12, Self::float_unary),
            (6, Self::float_extremum),
            (3, Self::selected_extremum),
            (3, Self::copied_sign),
            (3, Self::multiply_add),
            (2, Self::exact_library_function),
            (6, Self::converted_float),
            (10, Self::converted_integer),
            (2, Self::reinterpreted),
            (4, Self::load),
            (7, Self::select),
            (4, Self::vector_lane),
            (3, Self::reduction),
        ])
    }

    /// A float type with the lanes of `like`, if the program uses floats.
    pub fn float_type(&mut self, like: Type) -> Option<Type> {
        let accepts = |ty: Type| ty.element().is_float() && (ty.element_bits() <= 64 || !like.is_vector());
        Some(like.with_element(self.favoured_type(accepts)?))
    }

    fn float(&mut self, ty: Type, value: f64) -> Value {
        let kind = ty.float_kind().expect("the type is of floats");
        self.build.splat_bits(ty, ApInt::new(kind.bits(), float::from_f64(kind, value)))
    }

    /// Turns every NaN into the same one. Anything but a float stays as it is.
    pub fn hide_nan_bits(&mut self, value: Value) -> Value {
        let ty = self.build.ty(value);
        if ty.float_kind().is_none() {
            return value;
        }
        let (is_nan, nan) = (self.build.fcmp(FloatPredicate::Uno, value, value), self.float(ty, f64::NAN));
        self.build.select(is_nan, nan, value)
    }

    fn float_arithmetic(&mut self, ty: Type) -> Option<Value> {
        let op = if self.cpu_chance(3) { BinOp::FRem } else { self.pick(&ARITHMETIC_OPS) };
        let [a, b] = self.operands(ty);
        Some(self.build.binary(op, a, b))
    }

    fn float_unary(&mut self, ty: Type) -> Option<Value> {
        let op = self.rng.choice(UnOp::iter().filter(|&op| op.is_float() || op == UnOp::Freeze).collect::<Vec<_>>())?;
        let value = self.value(ty);
        Some(self.build.unary(op, value))
    }

    fn float_extremum(&mut self, ty: Type) -> Option<Value> {
        use BinOp::*;
        let (op, args) = (self.pick(&[MinNum, MaxNum, Minimum, Maximum, MinimumNum, MaximumNum]), self.operands(ty));
        Some(self.extremum(op, Op::Binary(op), &args, ty))
    }

    /// `minnum` and `maxnum` leave open what a signalling NaN does, and which zero is the less.
    pub fn extremum(&mut self, extremum: BinOp, op: Op, args: &[Value], ty: Type) -> Value {
        if !matches!(extremum, BinOp::MinNum | BinOp::MaxNum) {
            return self.build.value(op, args, ty);
        }
        let args: Vec<Value> = args.iter().map(|&arg| self.hide_nan_bits(arg)).collect();
        let (result, zero) = (self.build.value(op, &args, ty), self.float(ty, 0.0));
        self.build.binary(BinOp::FAdd, result, zero)
    }

    /// `a < b ? a : b` and its like, which some targets have an instruction for.
    fn selected_extremum(&mut self, ty: Type) -> Option<Value> {
        let (predicate, [a, b]) = (self.float_predicate(), self.operands(ty));
        let condition = self.build.fcmp(predicate, a, b);
        Some(if self.rng.bool() { self.build.select(condition, a, b) } else { self.build.select(condition, b, a) })
    }

    fn copied_sign(&mut self, ty: Type) -> Option<Value> {
        let [magnitude, sign] = self.operands(ty);
        let sign = self.hide_nan_bits(sign);
        Some(self.build.binary(BinOp::CopySign, magnitude, sign))
    }

    fn multiply_add(&mut self, ty: Type) -> Option<Value> {
        let op = self.pick(&[TernOp::Fma, TernOp::FMulAdd]);
        let [a, b] = match op {
            // The product is exact, so it does not matter whether it is fused.
            TernOp::FMulAdd => self.operands(ty.with_element(Type::I8)).map(|factor| self.convert_integer(factor, ty)),
            _ => self.operands(ty),
        };
        let addend = self.operand(ty);
        Some(self.build.value(Op::Ternary(op), &[a, b, addend], ty))
    }

    fn exact_library_function(&mut self, ty: Type) -> Option<Value> {
        let has_library = ty.is_float() && self.program.dialect.is_for_cpu();
        let function = has_library.then(|| self.pick(&[MathFn::Ldexp, MathFn::Frexp, MathFn::Modf]))?;
        // The exponent that `frexp` gives for an infinity or a NaN is left open.
        let value = if function == MathFn::Frexp { self.within(ty, -1e30, 1e30) } else { self.value(ty) };
        if function == MathFn::Ldexp {
            let exponent = self.operand(Type::I8);
            let exponent = self.convert_integer(exponent, Type::I32);
            return Some(self.build.value(Op::Math(function), &[value, exponent], ty));
        }
        let types = [ty, if function == MathFn::Frexp { Type::I32 } else { ty }];
        let (first, second) = self.build.pair(Op::Math(function), &[value], types);
        self.pool.push(second);
        Some(first)
    }

    fn converted_float(&mut self, ty: Type) -> Option<Value> {
        let element = within(self.program.dialect, any_float(&mut self.rng));
        let source = Some(ty.with_element(element)).filter(|&source| source != ty)?;
        let value = (source.element_bits() <= 64 || !ty.is_vector()).then(|| self.value(source))?;
        Some(self.build.cast(if source.bits() < ty.bits() { CastOp::FpExt } else { CastOp::FpTrunc }, value, ty))
    }

    fn converted_integer(&mut self, ty: Type) -> Option<Value> {
        let source = self.int_type(ty);
        let value = self.value(source);
        Some(self.convert_integer(value, ty))
    }

    /// A value strictly between the bounds, or else a half.
    fn within(&mut self, ty: Type, low: f64, high: f64) -> Value {
        let (value, [low, high, half]) = (self.value(ty), [low, high, 0.5].map(|bound| self.float(ty, bound)));
        let is_above = self.build.fcmp(FloatPredicate::Ogt, value, low);
        let is_below = self.build.fcmp(FloatPredicate::Olt, value, high);
        let is_within = self.build.and(is_above, is_below);
        self.build.select(is_within, value, half)
    }

    /// An integer from a float.
    pub fn rounded_float(&mut self, ty: Type) -> Option<Value> {
        let source = self.float_type(ty)?;
        let op = self.pick(&[
            CastOp::FpToSi,
            CastOp::FpToSi,
            CastOp::FpToUi,
            CastOp::FpToUi,
            CastOp::FpToSiSat,
            CastOp::FpToUiSat,
        ]);
        let range = 2f64.powi(ty.element_bits() as i32);
        let value = match op {
            CastOp::FpToSi => self.within(source, -range / 2.0, range / 2.0),
            CastOp::FpToUi => self.within(source, -1.0, range),
            _ => self.value(source),
        };
        Some(self.build.cast(op, value, ty))
    }
}
