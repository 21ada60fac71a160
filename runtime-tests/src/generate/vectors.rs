//! Operations that move lanes. Arithmetic on vectors comes from the same recipes as on scalars.

use ir::{ApInt, BinOp, Constant, Op, Type, Value};

use super::body::{Body, Recipe};

impl Body<'_, '_> {
    pub fn vector_recipe(&mut self) -> Recipe<Self> {
        self.choose::<Recipe<Self>>(&[(4, Self::inserted), (4, Self::shuffled), (2, Self::splat), (2, Self::assembled)])
    }

    fn lane_index(&mut self, vector: Type) -> Value {
        let ty = self.pick(&[Type::I8, Type::I32, Type::I64]);
        if self.chance(25) {
            self.below(ty, vector.lanes())
        } else {
            self.build.int(ty, self.rng.u32(..vector.lanes()).into())
        }
    }

    fn inserted(&mut self, ty: Type) -> Option<Value> {
        let args = [self.operand(ty), self.value(ty.element()), self.lane_index(ty)];
        Some(self.build.value(Op::InsertElement, &args, ty))
    }

    /// Fills a poison vector lane by lane.
    fn assembled(&mut self, ty: Type) -> Option<Value> {
        let empty = (ty.lanes() <= 4).then(|| self.build.poison(ty))?;
        Some((0..ty.lanes()).fold(empty, |vector, index| {
            let args = [vector, self.operand(ty.element()), self.build.int(Type::I32, index.into())];
            self.build.value(Op::InsertElement, &args, ty)
        }))
    }

    fn splat(&mut self, ty: Type) -> Option<Value> {
        let (empty, scalar, zero) = (self.build.poison(ty), self.value(ty.element()), self.build.zero(Type::I64));
        let first = self.build.value(Op::InsertElement, &[empty, scalar, zero], ty);
        let mask = self.build.zero(ty.with_element(Type::I32));
        Some(self.build.value(Op::ShuffleVector, &[first, empty, mask], ty))
    }

    fn shuffled(&mut self, ty: Type) -> Option<Value> {
        let source = if self.chance(70) { ty } else { ty.vector(self.pick(&[2, 3, 4, 8])) };
        let ([first, second], choices) = match self.rng.bool() {
            true => (self.operands(source), 2 * source.lanes()),
            false => ([self.value(source), self.build.poison(source)], source.lanes()),
        };
        let lanes = (0..ty.lanes()).map(|_| self.build.splat_bits(Type::I32, ApInt::new(32, self.rng.u32(..choices))));
        let lanes = Constant::Vector(lanes.collect());
        let mask = self.build.constant(ty.with_element(Type::I32), lanes);
        Some(self.build.value(Op::ShuffleVector, &[first, second, mask], ty))
    }

    /// A vector of `element` that is as long as one of the program's.
    fn vector_of(&mut self, element: Type) -> Option<Type> {
        let like = self.favoured_type(|ty| ty.is_vector() && ty.element().is_float() == element.is_float())?;
        (!element.is_vector() && element.bits() <= 64).then_some(like.with_element(element))
    }

    pub fn vector_lane(&mut self, ty: Type) -> Option<Value> {
        let source = self.vector_of(ty)?;
        let args = [self.value(source), self.lane_index(source)];
        Some(self.build.value(Op::ExtractElement, &args, ty))
    }

    pub fn reduction(&mut self, ty: Type) -> Option<Value> {
        use BinOp::*;
        let source = self.vector_of(ty)?;
        let op = match ty.is_float() {
            true => self.pick(&[FAdd, FMul, MinNum, MaxNum, Minimum, Maximum]),
            false => self.pick(&[Add, Mul, And, Or, Xor, SMin, SMax, UMin, UMax]),
        };
        let start = matches!(op, FAdd | FMul).then(|| self.operand(ty));
        let args: Vec<Value> = start.into_iter().chain([self.value(source)]).collect();
        Some(self.extremum(op, Op::Reduce(op), &args, ty))
    }
}
