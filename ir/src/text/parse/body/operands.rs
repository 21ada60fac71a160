//! Operands as SSA values. A constant expression that is no [`Constant`] becomes instructions ahead of its user.

use smallvec::SmallVec;

use super::Body;
use super::locals::Operand;
use crate::text::parse::address::Gep;
use crate::text::parse::constants::{Expr, Form, Piece};
use crate::text::parse::lexer::Kind;
use crate::{ApInt, BinOp, Constant, Flags, Function, Op, Position, Result, Shape, Signedness, Type, Value};

impl Body<'_, '_> {
    #[inline]
    pub fn typed_value(&mut self) -> Result<Value> {
        let ty = self.parser.value_type()?;
        self.value(ty)
    }

    pub fn value(&mut self, ty: Type) -> Result<Value> {
        match self.parser.token.kind {
            Kind::Local => self.locals.value(&mut self.build, self.parser.take(), ty),
            Kind::Number if ty.is_int() => Ok(self.build.constant(ty, Constant::Int(self.parser.integer(ty)?))),
            _ => {
                let expr = self.parser.constant(ty)?;
                Ok(self.materialize(expr))
            }
        }
    }

    #[inline]
    pub fn typed_operand(&mut self) -> Result<Operand> {
        let shape = self.parser.operand_shape()?;
        self.operand(&shape)
    }

    #[inline]
    pub fn operand(&mut self, shape: &Shape) -> Result<Operand> {
        match shape {
            Shape::Value(ty) => self.value(*ty).map(Operand::Value),
            _ => self.operand_with(shape, Self::materialize),
        }
    }

    /// An operand of a phi, before which no instruction may stand.
    #[inline]
    pub fn incoming_operand(&mut self, shape: &Shape) -> Result<Operand> {
        match self.parser.token.kind {
            Kind::Local | Kind::Number => self.operand(shape),
            _ => self.operand_with(shape, Self::hoist),
        }
    }

    fn operand_with(&mut self, shape: &Shape, materialize: fn(&mut Self, Expr) -> Value) -> Result<Operand> {
        if self.parser.token.kind == Kind::Local {
            return self.locals.operand(&mut self.build, self.parser.take(), shape);
        }
        let mut leaves = SmallVec::<[Expr; 2]>::new();
        self.parser.pieces(shape, 0, &mut |_, piece| {
            let byte = |&byte: &u8| Expr::simple(Type::I8, Constant::Int(ApInt::new(8, byte)));
            match piece {
                Piece::Leaf(expr, _) => leaves.push(expr),
                Piece::Filled(shape, filler) => leaves.extend(shape.leaves().iter().map(|leaf| filler.of(leaf.ty))),
                Piece::Bytes(bytes) => leaves.extend(bytes.iter().map(byte)),
            }
            Ok(())
        })?;
        Ok(Operand::new(shape, leaves.into_iter().map(|expr| materialize(self, expr))))
    }

    /// Computes `expr` in the entry block, and only once, so that a phi's repeated entries agree.
    fn hoist(&mut self, expr: Expr) -> Value {
        if let Form::Simple(constant) = expr.form {
            return self.build.constant(expr.ty, constant);
        }
        if let Some(&value) = self.hoisted.get(&expr) {
            return value;
        }
        let resume = self.build.position;
        self.build.position = self.build.last_inst(self.build.entry()).map_or(resume, Position::Before);
        let value = self.materialize(expr.clone());
        self.build.position = resume;
        self.hoisted.insert(expr, value);
        value
    }

    pub fn materialize(&mut self, Expr { ty, form }: Expr) -> Value {
        match form {
            Form::Local(value) => value,
            Form::Simple(constant) => self.build.constant(ty, constant),
            Form::Gep(gep) => self.address(*gep),
            Form::Splat(lane) => {
                let lane = self.materialize(*lane);
                self.spread(lane, ty)
            }
            Form::Lanes(lanes) => {
                let lanes = lanes.into_iter().map(|lane| self.materialize(lane)).collect();
                self.vector(ty, lanes)
            }
            Form::Op(op, operands) => {
                let args: Vec<_> = operands.into_iter().map(|operand| self.materialize(operand)).collect();
                self.build.value(op, &args, ty)
            }
        }
    }

    fn vector(&mut self, ty: Type, lanes: Box<[Value]>) -> Value {
        if lanes.iter().all(|&lane| self.build.as_constant(lane).is_some()) {
            return self.build.constant(ty, Constant::Vector(lanes));
        }
        (0..).zip(lanes).fold(self.build.poison(ty), |vector, (index, lane)| {
            let index = self.build.int(Type::I32, index);
            self.build.value(Op::InsertElement, &[vector, lane, index], ty)
        })
    }

    /// Gives a scalar as many lanes as `like` has.
    fn spread(&mut self, value: Value, like: Type) -> Value {
        let ty = self.build.ty(value);
        if ty.is_vector() || !like.is_vector() {
            return value;
        }
        self.vector(like.with_element(ty), vec![value; like.lanes() as usize].into())
    }

    /// Extends or truncates an index, a count or a length. The verifier refuses what is no integer.
    pub fn resize_to_i64(&mut self, value: Value, signedness: Signedness) -> Value {
        let ty = self.build.ty(value);
        match self.build.as_int(value) {
            _ if ty.element() == Type::I64 || !ty.element().is_int() => value,
            Some(int) => {
                let int = if signedness == Signedness::Signed { int.sext(64) } else { int.zext(64) };
                self.build.splat_bits(Type::I64, int)
            }
            None => self.build.resize(value, ty.with_element(Type::I64), signedness),
        }
    }

    pub fn getelementptr(&mut self) -> Result<Value> {
        let flags = self.parser.gep_flags()?;
        let gep = self.parser.gep(flags, |parser, ty| {
            if parser.token.kind != Kind::Local {
                return parser.constant(ty);
            }
            let value = self.locals.value(&mut self.build, parser.take(), ty)?;
            Ok(expr_of(&self.build, value))
        })?;
        Ok(self.address(gep))
    }

    pub fn leaf_address(&mut self, pointer: Value, offset: u64) -> Value {
        let base = expr_of(&self.build, pointer);
        if !base.ty.is_ptr() {
            // The verifier refuses the access.
            return pointer;
        }
        self.address(Gep { ty: base.ty, flags: Flags::empty(), base, indices: SmallVec::new(), offset: offset as i64 })
    }

    fn address(&mut self, gep: Gep) -> Value {
        if let Some(constant) = gep.as_constant() {
            return self.build.constant(gep.ty, constant);
        }
        let Gep { ty, flags, base, indices, offset } = gep;
        let base = self.materialize(base);
        let mut address = self.spread(base, ty);
        for (index, stride) in indices {
            let index = self.materialize(index);
            let index = self.resize_to_i64(index, Signedness::Signed);
            let index = self.spread(index, ty);
            address = self.add_scaled(address, index, stride, flags);
        }
        if offset == 0 {
            return address;
        }
        let offset = self.build.int(ty.with_element(Type::I64), offset);
        self.add_scaled(address, offset, 1, flags)
    }

    pub fn add_scaled(&mut self, address: Value, index: Value, stride: u64, flags: Flags) -> Value {
        let (index, stride) = match u32::try_from(stride) {
            Ok(stride) => (index, stride),
            Err(_) => (self.build.binary_imm(BinOp::Mul, index, stride as i64), 1),
        };
        self.emit_value(Op::PtrAdd { stride }, flags, &[address, index], self.build.ty(address))
    }
}

/// A local name may stand for a constant, which then folds as one written in its place does.
#[inline]
fn expr_of(func: &Function, value: Value) -> Expr {
    let ty = func.ty(value);
    let constant = func.as_constant(value).filter(|_| !ty.is_vector());
    Expr { ty, form: constant.cloned().map_or(Form::Local(value), Form::Simple) }
}
