//! Integer operations, on scalars and vectors alike.

use ir::{ApInt, BinOp, CastOp, IntPredicate, Op, OverflowOp, TernOp, Type, UnOp, Value};
use strum::IntoEnumIterator;

use super::body::{Body, Recipe};
use super::palette::interesting;

pub(super) const PLAIN_OPS: [BinOp; 6] = [BinOp::Add, BinOp::Sub, BinOp::Mul, BinOp::And, BinOp::Or, BinOp::Xor];

impl Body<'_, '_> {
    pub fn integer_recipe(&mut self) -> Recipe<Self> {
        self.choose::<Recipe<Self>>(&[
            (30, Self::plain_arithmetic),
            (6, Self::clamping_arithmetic),
            (12, Self::shift),
            (4, Self::funnel_shift),
            (7, Self::division),
            (6, Self::integer_unary),
            (12, Self::resized),
            (4, Self::load),
            (4, Self::extended_load),
            (8, Self::select),
            (3, Self::extended_condition),
            (1, Self::three_way_compare),
            (3, Self::wrapped_result),
            (4, Self::rounded_float),
            (3, Self::reinterpreted),
            (4, Self::vector_lane),
            (3, Self::reduction),
            (1, Self::pointer_difference),
            (6, Self::bit_trick),
            (3, Self::scaled_sum),
            (2, Self::shifted_rotate),
            (2, Self::high_product),
            (1, Self::barrier),
        ])
    }

    fn plain_arithmetic(&mut self, ty: Type) -> Option<Value> {
        let (op, [a, b]) = (self.pick(&PLAIN_OPS), self.operands(ty));
        Some(self.build.binary(op, a, b))
    }

    fn clamping_arithmetic(&mut self, ty: Type) -> Option<Value> {
        use BinOp::*;
        let (op, [a, b]) =
            (self.pick(&[SMin, SMax, UMin, UMax, UAddSat, SAddSat, USubSat, SSubSat]), self.operands(ty));
        Some(self.build.binary(op, a, b))
    }

    fn shift(&mut self, ty: Type) -> Option<Value> {
        use BinOp::*;
        let op = if self.chance(6) { self.pick(&[UShlSat, SShlSat]) } else { self.pick(&[Shl, LShr, AShr]) };
        let value = if self.chance(10) { self.constant(ty) } else { self.value(ty) };
        let amount = self.shift_amount(ty);
        Some(self.build.binary(op, value, amount))
    }

    pub fn shift_amount(&mut self, ty: Type) -> Value {
        let width = ty.element_bits();
        if self.rng.bool() {
            return self.constant_from(ty, |rng| {
                let edge = super::palette::pick(rng, &[1, 1, 2, 3, 8, 32, 64, width / 2, width - 1]);
                ApInt::new(width, if rng.bool() { edge % width } else { rng.u32(..width) })
            });
        }
        self.below(ty, width)
    }

    /// A variable value less than `bound`, which must fit the type or be a power of two.
    pub fn below(&mut self, ty: Type, bound: u32) -> Value {
        let source =
            Some(self.int_type(ty)).filter(|source| source.element_bits() > bound.ilog2() + 1 && self.chance(30));
        let value = self.value(source.unwrap_or(ty));
        let bounded = match self.rng.u8(..4) {
            0 if !bound.is_power_of_two() => self.build.binary_imm(BinOp::UMin, value, bound - 1),
            1 | 2 if !bound.is_power_of_two() && ty.element_bits() <= 64 => {
                self.build.binary_imm(BinOp::URem, value, bound)
            }
            _ => self.build.binary_imm(BinOp::And, value, (1 << bound.ilog2()) - 1),
        };
        self.build.resize(bounded, ty, ir::Signedness::Unsigned)
    }

    fn funnel_shift(&mut self, ty: Type) -> Option<Value> {
        let high = self.value(ty);
        let low = if self.rng.bool() { high } else { self.operand(ty) };
        let (op, amount) = (self.pick(&[TernOp::Fshl, TernOp::Fshr]), self.operand(ty));
        Some(self.build.value(Op::Ternary(op), &[high, low, amount], ty))
    }

    fn division(&mut self, ty: Type) -> Option<Value> {
        let op = self.pick(&[BinOp::UDiv, BinOp::SDiv, BinOp::URem, BinOp::SRem]);
        let is_signed = matches!(op, BinOp::SDiv | BinOp::SRem);
        // Every divisor of a signed `i1` is zero or -1. A wide division takes long to run and to compile.
        if ty.element_bits() == 1 && is_signed || ty.bits() > 128 && self.chance(70) {
            return None;
        }
        let is_safe = |divisor: &ApInt| !(divisor.is_zero() || is_signed && divisor.is_all_ones());
        let safe = self.constant_from(ty, |rng| {
            std::iter::repeat_with(|| interesting(rng, ty.element())).find(is_safe).expect("the candidates never end")
        });
        let mut dividend = self.value(ty);
        if self.chance(10) {
            // A multiple, so that `exact` may hold.
            dividend = self.build.mul(dividend, safe);
        }
        let divisor = if self.chance(55) { safe } else { self.variable_divisor(ty, is_signed, safe) };
        Some(self.build.binary(op, dividend, divisor))
    }

    fn variable_divisor(&mut self, ty: Type, is_signed: bool, fallback: Value) -> Value {
        let divisor = self.value(ty);
        if !is_signed && self.rng.bool() {
            return self.build.or(divisor, fallback);
        }
        let shifted = if is_signed { self.build.binary_imm(BinOp::Add, divisor, 1) } else { divisor };
        let is_safe = self.build.icmp_imm(IntPredicate::Ugt, shifted, i64::from(is_signed));
        self.build.select(is_safe, divisor, fallback)
    }

    fn integer_unary(&mut self, ty: Type) -> Option<Value> {
        let op = self.rng.choice(UnOp::iter().filter(|op| !op.is_float()).collect::<Vec<_>>())?;
        let value = (op != UnOp::Bswap || ty.element_bits().is_multiple_of(16)).then(|| self.value(ty))?;
        Some(self.build.unary(op, value))
    }

    fn resized(&mut self, ty: Type) -> Option<Value> {
        let source = Some(self.int_type(ty)).filter(|&source| source != ty)?;
        let value = self.value(source);
        Some(self.convert_integer(value, ty))
    }

    fn extended_load(&mut self, ty: Type) -> Option<Value> {
        let source = self.int_type(ty);
        let value = self.load(source)?;
        Some(self.convert_integer(value, ty))
    }

    fn extended_condition(&mut self, ty: Type) -> Option<Value> {
        let condition = (ty.element_bits() > 1).then(|| self.condition(ty.with_element(Type::I1)))?;
        Some(self.convert_integer(condition, ty))
    }

    fn three_way_compare(&mut self, ty: Type) -> Option<Value> {
        let source = self.int_type(ty);
        let args = (ty.element_bits() > 1).then(|| self.comparands(source))?;
        let signedness = self.signedness();
        Some(self.build.value(Op::ThreeWayCmp(signedness), &args, ty))
    }

    /// The wrapped result and the flag of an operation that may overflow.
    pub fn overflowing(&mut self, ty: Type) -> (Value, Value) {
        let (op, args) = (self.rng.choice(OverflowOp::iter()).expect("there are some"), self.operands(ty));
        self.build.pair(Op::Overflow(op), &args, [ty, ty.with_element(Type::I1)])
    }

    fn wrapped_result(&mut self, ty: Type) -> Option<Value> {
        let (result, flag) = self.overflowing(ty);
        self.pool.push(flag);
        Some(result)
    }

    /// A `bitcast` from another type of the same size.
    pub fn reinterpreted(&mut self, ty: Type) -> Option<Value> {
        let elements = [Type::I1, Type::I8, Type::I16, Type::I32, Type::I64, Type::F32, Type::F64, Type::F128];
        let element = super::palette::within(self.program.dialect, self.pick(&elements));
        let source = match ty.bits() / element.bits() {
            // Not every pattern of 80 bits is a number.
            _ if ty == Type::F80 => return None,
            _ if !ty.bits().is_multiple_of(element.bits()) => return None,
            1 => element,
            lanes @ ..=16 if ty.is_vector() || self.favoured_type(Type::is_vector).is_some() => element.vector(lanes),
            _ => Type::int(ty.bits()),
        };
        let value = (source != ty).then(|| self.value(source))?;
        let value = self.hide_nan_bits(value);
        Some(self.build.cast(CastOp::Bitcast, value, ty))
    }
}
